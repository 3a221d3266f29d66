package io.orderflow.engine.workflow.yaml;

import io.orderflow.engine.workflow.Action;
import java.util.Collections;
import java.util.LinkedHashMap;

/** Parses the steps that wait for other orders, a signal or a timer. */
final class WaitStepParser {
  private WaitStepParser() {}

  static Action parseGroup(YamlMapping step) {
    return new Action.Group(
        ExpressionReader.readCelExpression(step.getValue("group")),
        StepReader.readBlock(step.requireValue("steps")),
        step.getValue("max-wait").readOptional(YamlValue::readDuration));
  }

  static Action parseSync(YamlMapping step) {
    YamlValue needs = step.requireValue("needs");
    var counts = new LinkedHashMap<String, Integer>();
    needs
        .readEntries("a mapping of workflows to counts, such as {night/load: 1}")
        .forEach((workflow, count) -> counts.put(workflow, count.readPositiveInt()));
    if (needs.isMapping() && counts.isEmpty()) {
      needs.reportError("'needs' is empty. Name each workflow that meets here, this one included.");
    }
    return new Action.Sync(
        step.getValue("sync").readName(),
        Collections.unmodifiableMap(counts),
        step.getValue("session").readOptional(ExpressionReader::readCelExpression));
  }

  static Action parseAwait(YamlMapping step) {
    return new Action.Await(ExpressionReader.readTemplate(step.getValue("await")));
  }

  static Action parseSleep(YamlMapping step) {
    return new Action.Sleep(ExpressionReader.readDuration(step.getValue("sleep")));
  }
}
