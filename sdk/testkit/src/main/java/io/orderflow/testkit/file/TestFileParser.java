package io.orderflow.testkit.file;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.loader.SourceFileReader;
import io.orderflow.engine.workflow.loader.ValidationResult;
import io.orderflow.engine.workflow.loader.WorkflowDefinition;
import io.orderflow.engine.workflow.loader.WorkflowFormat;
import io.orderflow.engine.workflow.yaml.YamlElement;
import io.orderflow.testkit.JobStub;
import io.orderflow.testkit.WorkflowTestEngine;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Parses a test file, and resolves the workflows and jobs that it names. */
final class TestFileParser {
  static final List<String> CASE_KEYS =
      List.of("name", "workflow", "variables", "jobs", "events", "expect", "start", "scheduled");

  /** The messages of the YAML parser that apply only to workflows, with their replacements. */
  private static final Map<String, String> MESSAGE_REPLACEMENTS =
      Map.of(
          "A workflow needs 'steps'.", "A test file is a list of cases.",
          "a file holds one workflow.", "a file holds one list of cases.",
          "If a new step starts", "If a new case starts");

  /** The cases of a file. They run only if there are no diagnostics. */
  record ParsedFile(List<TestCase> cases, List<Diagnostic> diagnostics) {}

  private final Path file;
  private final WorkflowResolver resolver;
  private final Set<Diagnostic> workflowDiagnostics = new LinkedHashSet<>();
  private final Map<String, SourcePosition> positionsByName = new HashMap<>();

  TestFileParser(Path file, WorkflowResolver resolver) {
    this.file = file;
    this.resolver = resolver;
  }

  ParsedFile parseFile() {
    WorkflowSource source;
    try {
      String text = SourceFileReader.readText(file, WorkflowFormat.YAML, "Split it.");
      source = new WorkflowSource("", file.toString(), text);
    } catch (SourceFileReader.UnreadableFileException e) {
      return new ParsedFile(List.of(), List.of(e.getDiagnostic()));
    }
    var builder = new WorkflowBuilder(source);
    List<TestCase> cases =
        YamlElement.parseDocument(source.text(), builder).map(this::parseCases).orElse(List.of());
    return new ParsedFile(
        cases,
        Stream.concat(
                builder.buildErrorResult().diagnostics().stream().map(TestFileParser::reword),
                workflowDiagnostics.stream())
            .toList());
  }

  private List<TestCase> parseCases(YamlElement root) {
    List<YamlElement> items = root.readItems("a list of cases, each starting with '- '");
    if (root.isList() && items.isEmpty()) {
      root.reportError("the file has no cases.");
    }
    return items.stream().flatMap(item -> parseCase(item).stream()).toList();
  }

  private Optional<TestCase> parseCase(YamlElement item) {
    YamlElement.Fields fields = item.readFields("this case", CASE_KEYS);
    String name = parseName(fields.requireValue("name"));
    YamlElement workflowValue = fields.requireValue("workflow");
    String workflowName = workflowValue.readText();
    boolean scheduled = fields.getValue("scheduled").readBoolean();
    Instant startTime = parseStartTime(fields.getValue("start"));
    ObjectNode variables = fields.getValue("variables").readObject();
    Map<String, YamlElement> stubValues =
        fields.getValue("jobs").readEntries("a mapping of job names to responses");
    var stubs = new LinkedHashMap<String, List<JobStub>>();
    stubValues.forEach((job, value) -> stubs.put(job, StubParser.parseStubs(value)));
    List<TestCase.TimedEvent> events =
        EventParser.parseEvents(fields.getValue("events"), workflowName);
    List<TestCase.Check> checks =
        ExpectationParser.parseChecks(fields.requireValue("expect"), scheduled);

    List<Workflow> workflows = loadWorkflows(workflowValue, events);
    if (workflows.isEmpty()) {
      return Optional.empty();
    }
    stubValues.forEach((job, value) ->
        WorkflowTestEngine.findStubError(job, workflows).ifPresent(value::reportErrorAtKey));
    Workflow workflow = workflows.getFirst();
    if (scheduled && workflow.schedules().isEmpty()) {
      fields.getValue("scheduled").reportError(Strings.quote(workflowName) + " has no schedules.");
    } else if (scheduled && !variables.isEmpty()) {
      fields
          .getValue("variables")
          .reportErrorAtKey("a scheduled order takes the variables of its schedule. Remove these.");
    }
    return Optional.of(
        new TestCase(
            name,
            item.getPosition(),
            workflow,
            workflows,
            startTime,
            scheduled,
            variables,
            stubs,
            events,
            checks));
  }

  private String parseName(YamlElement value) {
    String name = value.readText();
    SourcePosition earlierPosition = positionsByName.putIfAbsent(name, value.getPosition());
    if (earlierPosition != null && !name.isEmpty()) {
      value.reportError(
          "the case in line %d has the same name. Give each case its own."
              .formatted(earlierPosition.line()));
    }
    return name;
  }

  /** Returns the workflows that the case can run, its own first, or none after an error. */
  private List<Workflow> loadWorkflows(YamlElement value, List<TestCase.TimedEvent> events) {
    String name = value.getRawText().strip();
    if (name.isEmpty()) {
      return List.of();
    }
    var names = new ArrayList<>(List.of(name));
    for (TestCase.TimedEvent timedEvent : events) {
      if (timedEvent.event() instanceof OrderEvent.Add add) {
        names.add(add.workflow());
      }
    }
    ValidationResult result =
        resolver
            .findRoot(file, name)
            .map(root -> resolver.loadReachableWorkflows(root, names))
            .orElse(new ValidationResult(List.of(), List.of()));
    if (!result.isValid()) {
      workflowDiagnostics.addAll(result.diagnostics());
      return List.of();
    }
    if (result.definitions().stream().noneMatch(definition -> definition.getName().equals(name))) {
      value.reportError(
          "there is no workflow %s in this file's directory or one above it. %s"
              .formatted(Strings.quote(name), resolver.formatSuggestion(file, name)));
      return List.of();
    }
    return result.definitions().stream().map(WorkflowDefinition::workflow).toList();
  }

  private static Instant parseStartTime(YamlElement value) {
    if (!value.isPresent()) {
      return WorkflowTestEngine.DEFAULT_START_TIME;
    }
    try {
      OffsetDateTime time = OffsetDateTime.parse(value.getRawText());
      if (time.toInstant().isAfter(Instant.EPOCH) && time.getYear() <= 9999) {
        return time.toInstant();
      }
      value.reportMismatch("a time from 1970 to 9999");
    } catch (DateTimeParseException _) {
      value.reportMismatch("a time with an offset, such as 2027-01-31T08:00:00Z");
    }
    return WorkflowTestEngine.DEFAULT_START_TIME;
  }

  private static Diagnostic reword(Diagnostic diagnostic) {
    String message = diagnostic.message();
    for (Map.Entry<String, String> replacement : MESSAGE_REPLACEMENTS.entrySet()) {
      message = message.replace(replacement.getKey(), replacement.getValue());
    }
    return new Diagnostic(diagnostic.file(), diagnostic.line(), diagnostic.column(), message);
  }
}
