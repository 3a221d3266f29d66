package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.Durations;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.RetryPolicy;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads the keys that all steps share, and delegates the others to the step's {@link StepSyntax}.
 */
final class StepReader {
  static final List<String> COMMON_KEYS =
      List.of("id", "description", "timeout", "retry", "on-failure", "cancel-grace");
  static final List<String> RETRY_KEYS =
      List.of("attempts", "delay", "backoff", "max-delay", "jitter");

  private static final Duration DEFAULT_MAX_DELAY = Duration.ofDays(1);

  /** A step and its mapping, from which the caller can read additional keys. */
  record ParsedStep(Step step, YamlMapping fields) {}

  private StepReader() {}

  static List<Step> readSteps(YamlValue list) {
    return list.readItems("a list of steps, each starting with '- '").stream()
        .takeWhile(_ -> !list.builder().isErrorLimitReached())
        .map(item -> readStep(item, List.of()).step())
        .toList();
  }

  static Step readBlock(YamlValue list) {
    return Step.createBlock(readSteps(list));
  }

  static ParsedStep readStep(YamlValue value, List<String> extraKeys) {
    Map<String, YamlValue> entries = value.readEntries("a step, such as 'job: charge'");
    List<StepSyntax> syntaxes = findStepSyntaxes(entries.keySet());
    var allowedKeys = new LinkedHashSet<String>();
    for (StepSyntax syntax : syntaxes.isEmpty() ? StepSyntax.ALL : syntaxes) {
      allowedKeys.add(syntax.key());
      allowedKeys.addAll(syntax.optionKeys());
    }
    allowedKeys.addAll(COMMON_KEYS);
    allowedKeys.addAll(extraKeys);
    String ownerName =
        syntaxes.size() == 1 ? "this '" + syntaxes.get(0).key() + "' step" : "this step";
    YamlValue mapping =
        value.isMapping()
            ? value
            : new YamlValue(ownerName, value.getPosition(), null, value.builder());
    var fields = new YamlMapping(mapping, ownerName, List.copyOf(allowedKeys));

    if (syntaxes.isEmpty()) {
      fields.requireOneOf(StepSyntax.KEYS.toArray(String[]::new));
    } else if (syntaxes.size() > 1) {
      reportConflictingKinds(syntaxes, fields);
    }
    Action action = syntaxes.isEmpty() ? new Action.Noop() : syntaxes.get(0).parser().apply(fields);
    if (action instanceof Action.Job job) {
      action =
          job.withRunTimeout(fields.getValue("run-timeout").readOptional(StepReader::readTimeout));
    }
    return new ParsedStep(createStep(value, action, fields), fields);
  }

  /**
   * Returns the syntaxes whose key is in {@code keys}. In a {@code foreach} or {@code group},
   * {@code steps} is the body and not a second kind.
   */
  private static List<StepSyntax> findStepSyntaxes(Set<String> keys) {
    List<StepSyntax> matches =
        StepSyntax.ALL.stream().filter(syntax -> keys.contains(syntax.key())).toList();
    return matches.stream()
        .filter(syntax ->
            matches.stream().noneMatch(other -> other.optionKeys().contains(syntax.key())))
        .toList();
  }

  private static void reportConflictingKinds(List<StepSyntax> syntaxes, YamlMapping fields) {
    String firstKey = syntaxes.get(0).key();
    String secondKey = syntaxes.get(1).key();
    String hint = "Start each step with its own '- '.";
    if (secondKey.equals("if")) {
      hint = "To run it on a condition, put it in the list 'then' of an 'if' step.";
    } else if (firstKey.equals("if")) {
      hint = "The steps of an 'if' go in 'then'.";
    }
    fields
        .getValue(secondKey)
        .reportErrorAtKey(
            "a step is of one kind, but this has '%s' and '%s'. %s"
                .formatted(firstKey, secondKey, hint));
  }

  private static Step createStep(YamlValue value, Action action, YamlMapping fields) {
    boolean isBuiltIn = action instanceof Action.Job && !fields.hasKey("job");
    RetryPolicy defaultRetryPolicy =
        isBuiltIn ? BuiltinJobs.DEFAULT_RETRY_POLICY : RetryPolicy.NONE;
    validateDescription(fields);
    String id = fields.getValue("id").readOptional(YamlValue::readName);
    return value
        .builder()
        .createStep(
            value.getPosition(),
            YamlValue.PLACEHOLDER.equals(id) && !fields.getValue("id").getRawText().equals(id)
                ? null
                : id,
            action,
            fields.getValue("timeout").readOptional(StepReader::readTimeout),
            fields.hasKey("retry") ? readRetryPolicy(fields.getValue("retry")) : defaultRetryPolicy,
            fields.getValue("on-failure").readChoice(List.of("fail", "suspend")).equals("suspend"),
            fields.getValue("cancel-grace").readOptional(YamlValue::readDuration));
  }

  static void validateDescription(YamlMapping fields) {
    YamlValue description = fields.getValue("description");
    if (description.isList() || description.isMapping()) {
      description.reportMismatch("text");
    }
  }

  private static Duration readTimeout(YamlValue value) {
    if (Durations.parse(value.getRawText())
        .filter(duration -> duration.toMillis() == 0)
        .isPresent()) {
      value.reportError(
          "a timeout of zero would fail every attempt. For no timeout, leave it out.");
    }
    return value.readDuration();
  }

  private static RetryPolicy readRetryPolicy(YamlValue value) {
    if (value.resolveScalar().isNumber()) {
      return new RetryPolicy(value.readPositiveInt(), Duration.ZERO, 1, DEFAULT_MAX_DELAY);
    }
    YamlMapping fields = value.readMapping(RETRY_KEYS);
    Duration delay = fields.getValue("delay").readDuration();
    Duration maxDelay = Collections.max(List.of(delay, DEFAULT_MAX_DELAY));
    if (fields.hasKey("max-delay")) {
      maxDelay = fields.getValue("max-delay").readDuration();
      if (Durations.parse(fields.getValue("max-delay").getRawText()).isPresent()
          && maxDelay.compareTo(delay) < 0) {
        fields.getValue("max-delay").reportMismatch("at least as long as 'delay'");
      }
    }
    return new RetryPolicy(
        fields.requireValue("attempts").readPositiveInt(),
        delay,
        readBackoffMultiplier(fields.getValue("backoff")),
        maxDelay,
        Set.of(),
        readJitter(fields.getValue("jitter")));
  }

  private static double readBackoffMultiplier(YamlValue value) {
    double multiplier =
        value.resolveScalar().isNumber() ? value.resolveScalar().decimalValue().doubleValue() : 0;
    if (multiplier < 1 || multiplier > 1000) {
      value.reportMismatch("a factor from 1 to 1000");
      return 1;
    }
    return multiplier;
  }

  private static double readJitter(YamlValue value) {
    double jitter =
        value.resolveScalar().isNumber() ? value.resolveScalar().decimalValue().doubleValue() : -1;
    if (jitter < 0 || jitter > 1) {
      value.reportMismatch("a fraction from 0 to 1");
      return 0;
    }
    return jitter;
  }
}
