package io.orderflow.engine.workflow.yaml;

import io.orderflow.engine.workflow.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Parses the control flow and assignment steps. */
final class ControlStepParser {
  private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z_]\\w*");

  private ControlStepParser() {}

  static Action parseSet(YamlMapping step) {
    var assignments = new ArrayList<Action.Assignment>();
    step.getValue("set")
        .readEntries("a mapping of names to values")
        .forEach((name, value) ->
            assignments.add(
                new Action.Assignment(
                    value.parseKeyAsPath(name), ExpressionReader.readLiteral(value))));
    return new Action.Assign(List.copyOf(assignments));
  }

  static Action parseIf(YamlMapping step) {
    return new Action.If(
        ExpressionReader.readCondition(step.getValue("if")),
        StepReader.readBlock(step.requireValue("then")),
        StepReader.readBlock(step.getValue("else")));
  }

  static Action parseSequence(YamlMapping step) {
    return new Action.Sequence(StepReader.readSteps(step.getValue("steps")));
  }

  static Action parseParallel(YamlMapping step) {
    return new Action.Parallel(StepReader.readSteps(step.getValue("parallel")));
  }

  static Action parseForEach(YamlMapping step) {
    YamlValue item = step.getValue("foreach");
    if (!IDENTIFIER.matcher(item.getRawText()).matches()) {
      item.reportMismatch(
          "a name for the item, of letters, digits and '_' (the list goes in 'in')");
    }
    Action.Assignment collect = null;
    if (step.hasKey("collect") || step.hasKey("into")) {
      collect =
          new Action.Assignment(
              step.requireValue("into").readPath(),
              ExpressionReader.readCelOrCollection(step.requireValue("collect")));
    }
    return new Action.ForEach(
        item.getRawText(),
        ExpressionReader.readList(step.requireValue("in")),
        StepReader.readBlock(step.requireValue("steps")),
        step.getValue("concurrency").readOptional(YamlValue::readPositiveInt),
        collect);
  }

  static Action parseRepeat(YamlMapping step) {
    step.requireOneOf("while", "until");
    boolean until = step.hasKey("until");
    if (until && step.hasKey("while")) {
      step.getValue("until").reportError("a 'repeat' takes 'while' or 'until', not both.");
    }
    return new Action.Repeat(
        StepReader.readBlock(step.getValue("repeat")),
        ExpressionReader.readCondition(step.getValue(until ? "until" : "while")),
        until,
        step.getValue("max").readOptional(YamlValue::readPositiveInt));
  }

  static Action parseTry(YamlMapping step) {
    return new Action.Try(
        StepReader.readBlock(step.getValue("try")),
        StepReader.readBlock(step.requireValue("catch")));
  }

  static Action parseFail(YamlMapping step) {
    return new Action.Fail(
        ExpressionReader.readTemplate(step.getValue("fail")),
        step.getValue("code").readOptional(ExpressionReader::readTemplate));
  }

  static Action parseNoop(YamlMapping step) {
    YamlValue noop = step.getValue("noop");
    if (!noop.resolveScalar().isNull() && !(noop.isMapping() && noop.readEntries("{}").isEmpty())) {
      noop.reportMismatch("{}");
    }
    return new Action.Noop();
  }
}
