package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.StepKind;
import io.orderflow.engine.workflow.Action;
import java.util.List;
import java.util.function.Function;

/**
 * The YAML syntax of one kind of step.
 *
 * @param optionKeys the additional keys of this kind
 */
record StepSyntax(StepKind kind, List<String> optionKeys, Function<YamlMapping, Action> parser) {
  static final List<StepSyntax> ALL =
      List.of(
          new StepSyntax(
              StepKind.JOB, List.of("queue", "input", "run-timeout"), JobStepParser::parseJob),
          new StepSyntax(
              StepKind.TASK, List.of("role", "agent", "data", "fields"), TaskStepParser::parseTask),
          new StepSyntax(
              StepKind.SQL,
              List.of("datasource", "into", "as", "run-timeout"),
              JobStepParser::parseSql),
          new StepSyntax(StepKind.EMAIL, List.of("run-timeout"), JobStepParser::parseEmail),
          new StepSyntax(StepKind.CALL, List.of("variables", "into"), JobStepParser::parseCall),
          new StepSyntax(StepKind.ADD_ORDER, List.of("variables"), JobStepParser::parseAddOrder),
          new StepSyntax(StepKind.SET, List.of(), ControlStepParser::parseSet),
          new StepSyntax(
              StepKind.FOREACH,
              List.of("in", "steps", "concurrency", "collect", "into"),
              ControlStepParser::parseForEach),
          new StepSyntax(
              StepKind.REPEAT, List.of("while", "until", "max"), ControlStepParser::parseRepeat),
          new StepSyntax(StepKind.PARALLEL, List.of(), ControlStepParser::parseParallel),
          new StepSyntax(StepKind.GRAPH, List.of(), GraphReader::readGraph),
          new StepSyntax(StepKind.TRY, List.of("catch"), ControlStepParser::parseTry),
          new StepSyntax(StepKind.FAIL, List.of("code"), ControlStepParser::parseFail),
          new StepSyntax(StepKind.NOOP, List.of(), ControlStepParser::parseNoop),
          new StepSyntax(StepKind.GROUP, List.of("steps", "max-wait"), WaitStepParser::parseGroup),
          new StepSyntax(StepKind.SYNC, List.of("needs", "session"), WaitStepParser::parseSync),
          new StepSyntax(StepKind.AWAIT, List.of(), WaitStepParser::parseAwait),
          new StepSyntax(StepKind.SLEEP, List.of(), WaitStepParser::parseSleep),
          new StepSyntax(StepKind.IF, List.of("then", "else"), ControlStepParser::parseIf),
          new StepSyntax(StepKind.STEPS, List.of(), ControlStepParser::parseSequence));

  static final List<String> KEYS = ALL.stream().map(StepSyntax::key).toList();

  /** Returns the key that identifies a mapping as a step of this kind. */
  String key() {
    return kind.getWireName();
  }
}
