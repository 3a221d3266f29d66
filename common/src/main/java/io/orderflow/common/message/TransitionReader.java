package io.orderflow.common.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads the flattened fields of one transition in any order, and skips unknown fields. */
final class TransitionReader {
  /**
   * Has no limit on number or name length. A transition that the reader rejected would leave its
   * run open forever.
   */
  private static final JsonMapper UNLIMITED_MAPPER =
      Json.configureMapper(
              JsonMapper.builder(
                  JsonFactory.builder()
                      .streamReadConstraints(
                          StreamReadConstraints.builder()
                              .maxNumberLength(Integer.MAX_VALUE)
                              .maxNameLength(Integer.MAX_VALUE)
                              .build())
                      .build()))
          .build();

  /**
   * Matches an escaped backslash, an escaped surrogate pair, or (group 1) an unpaired surrogate.
   */
  private static final Pattern ESCAPE_PATTERN =
      Pattern.compile("(?i)\\\\(?:\\\\|ud[89ab]..\\\\ud[c-f]..|(ud[89a-f]..))");

  private static final InstantFormatCache INSTANT_CACHE = new InstantFormatCache();
  private static final TypeReference<Map<String, Integer>> NEEDS_TYPE = new TypeReference<>() {};
  private static final TypeReference<List<TaskField>> FIELDS_TYPE = new TypeReference<>() {};

  private @Nullable String type, orderId, runId, workflow, version, eventId, parentOrderId, name;
  private @Nullable String step, kind, job, queue, groupKey, reason, on, session;
  private @Nullable String taskId, label, role, agent, user, worker, log;
  private @Nullable Instant at, scheduledFor, startedAt;
  private @Nullable LocalDate planDay;
  private @Nullable Long seq, stepNumber, durationMs;
  private @Nullable Integer attempt, index;
  private @Nullable Failure error;
  private @Nullable Map<String, Integer> needs;
  private @Nullable List<TaskField> fields;
  private @Nullable JsonNode data, variables;

  static @Nullable Transition readTransition(byte[] json, boolean includeVariables) {
    var reader = new TransitionReader();
    try (JsonParser parser = UNLIMITED_MAPPER.createParser(json)) {
      parser.nextToken();
      for (String fieldName = parser.nextName(); fieldName != null; fieldName = parser.nextName()) {
        if (parser.nextToken() != JsonToken.VALUE_NULL) {
          reader.readField(fieldName, parser, includeVariables);
        }
      }
    } catch (JacksonException | DateTimeException e) {
      String text = new String(json, UTF_8);
      String sanitized = replaceUnpairedSurrogates(text);
      if (!sanitized.equals(text)) {
        return readTransition(sanitized.getBytes(UTF_8), includeVariables);
      }
      throw new IllegalArgumentException("Not a transition: " + e.getMessage(), e);
    }
    return reader.buildTransition();
  }

  /**
   * Replaces escaped unpaired surrogates with U+FFFD. Jackson writes them in a variable name, but
   * cannot read them back.
   */
  private static String replaceUnpairedSurrogates(String json) {
    return ESCAPE_PATTERN
        .matcher(json)
        .replaceAll(match -> match.group(1) == null ? "$0" : "\ufffd");
  }

  private void readField(String fieldName, JsonParser parser, boolean includeVariables) {
    switch (fieldName) {
      case "type" -> type = parser.getString();
      case "orderId" -> orderId = parser.getString();
      case "runId" -> runId = parser.getString();
      case "seq" -> seq = parser.getLongValue();
      case "workflow" -> workflow = parser.getString();
      case "version" -> version = parser.getString();
      case "at" -> at = INSTANT_CACHE.parseInstant(parser.getString());
      case "eventId" -> eventId = parser.getString();
      case "planDay" -> planDay = LocalDate.parse(parser.getString());
      case "scheduledFor" -> scheduledFor = Instant.parse(parser.getString());
      case "parentOrderId" -> parentOrderId = parser.getString();
      case "name" -> name = parser.getString();
      case "step" -> step = parser.getString();
      case "kind" -> kind = parser.getString();
      case "stepNo" -> stepNumber = parser.getLongValue();
      case "job" -> job = parser.getString();
      case "startedAt" -> startedAt = INSTANT_CACHE.parseInstant(parser.getString());
      case "worker" -> worker = parser.getString();
      case "log" -> log = parser.getString();
      case "queue" -> queue = parser.getString();
      case "attempt" -> attempt = parser.getIntValue();
      case "index" -> index = parser.getIntValue();
      case "groupKey" -> groupKey = parser.getString();
      case "durationMs" -> durationMs = parser.getLongValue();
      case "error" -> error = parser.readValueAs(Failure.class);
      case "reason" -> reason = parser.getString();
      case "on" -> on = parser.getString();
      case "session" -> session = parser.getString();
      case "needs" -> needs = parser.readValueAs(NEEDS_TYPE);
      case "taskId" -> taskId = parser.getString();
      case "label" -> label = parser.getString();
      case "role" -> role = parser.getString();
      case "agent" -> agent = parser.getString();
      case "user" -> user = parser.getString();
      case "fields" -> fields = parser.readValueAs(FIELDS_TYPE);
      case "data" -> data = readOrSkipTree(parser, includeVariables);
      case "variables" -> variables = readOrSkipTree(parser, includeVariables);
      default -> parser.skipChildren();
    }
  }

  private static @Nullable JsonNode readOrSkipTree(JsonParser parser, boolean shouldRead) {
    if (shouldRead) {
      return parser.readValueAsTree();
    }
    parser.skipChildren();
    return null;
  }

  private @Nullable Transition buildTransition() {
    TransitionType transitionType = TransitionType.of(requireField(type, "type"));
    if (transitionType == null) {
      return null;
    }
    if (transitionType == TransitionType.JOB_STOPPED
        || transitionType == TransitionType.JOB_UNSTOPPED) {
      return new Transition.OfJob(
          transitionType, requireField(job, "job"), requireField(at, "at"), eventId);
    }
    if (transitionType == TransitionType.QUEUE_REDELIVERED
        || transitionType == TransitionType.GAPS_ACCEPTED) {
      return new Transition.OfRecovery(transitionType, queue, requireField(at, "at"), eventId);
    }
    var run =
        new Transition.Run(
            requireField(orderId, "orderId"),
            requireField(runId, "runId"),
            requireField(workflow, "workflow"),
            requireField(version, "version"));
    ObjectNode variablesObject = variables instanceof ObjectNode objectNode ? objectNode : null;
    if (transitionType.getWireName().startsWith("order.")) {
      return new Transition.OfOrder(
          transitionType,
          run,
          requireField(seq, "seq"),
          requireField(at, "at"),
          eventId,
          variablesObject,
          planDay,
          scheduledFor,
          durationMs,
          error,
          reason,
          name,
          parentOrderId);
    }
    return new Transition.OfStep(
        transitionType,
        run,
        requireField(seq, "seq"),
        requireField(at, "at"),
        eventId,
        new Transition.Execution(
            requireField(step, "step"),
            requireField(kind, "kind"),
            requireField(stepNumber, "stepNo"),
            job,
            attempt,
            index,
            groupKey),
        durationMs,
        error,
        reason == null ? null : new Transition.Wait(reason, requireField(on, "on"), session, needs),
        taskId == null ? null : new Transition.Task(taskId, label, role, agent, data, fields, user),
        variablesObject,
        AttemptReport.of(startedAt, worker, log));
  }

  private static <T> T requireField(@Nullable T value, String fieldName) {
    if (value == null) {
      throw new IllegalArgumentException("Not a transition: '" + fieldName + "' is missing.");
    }
    return value;
  }
}
