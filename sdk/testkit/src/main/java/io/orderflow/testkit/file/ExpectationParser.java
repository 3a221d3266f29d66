package io.orderflow.testkit.file;

import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.yaml.YamlElement;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Parses the value of {@code expect}. */
final class ExpectationParser {
  static final List<String> ORDER_KEYS =
      List.of("state", "error", "jobs", "variables", "waits-at", "inputs");
  static final List<String> CHECK_KEYS =
      Stream.concat(ORDER_KEYS.stream(), Stream.of("after", "orders")).toList();
  static final List<String> STATES =
      List.of(
          "scheduled",
          "running",
          "suspended",
          "terminating",
          "completed",
          "failed",
          "cancelled",
          "deleted",
          TestCase.Expectation.REJECTED,
          TestCase.Expectation.ABSENT);

  private ExpectationParser() {}

  /** Parses one check or a list of them, and sorts them by time. */
  static List<TestCase.Check> parseChecks(YamlElement value, boolean scheduled) {
    List<YamlElement> items = value.isList() ? value.readItems("a list") : List.of(value);
    if (items.isEmpty()) {
      reportEmptyExpectation(value);
    }
    return items.stream()
        .map(item -> parseCheck(item, scheduled))
        .sorted(
            Comparator.comparing(
                TestCase.Check::after, Comparator.nullsLast(Comparator.naturalOrder())))
        .toList();
  }

  private static TestCase.Check parseCheck(YamlElement value, boolean scheduled) {
    YamlElement.Fields fields = value.readFields("'expect'", CHECK_KEYS);
    Duration after = fields.getValue("after").readOptional(YamlElement::readDuration);
    if (scheduled && after == null && value.isMapping()) {
      value.reportError("schedules never end, so 'expect' needs a time, such as 'after: 1d'.");
    }
    var otherOrders = new LinkedHashMap<String, TestCase.Expectation>();
    fields
        .getValue("orders")
        .readEntries("a mapping of order ids to expectations")
        .forEach((orderId, order) ->
            otherOrders.put(
                orderId, parseExpectation(order, order.readFields("this order", ORDER_KEYS))));
    return new TestCase.Check(after, parseExpectation(value, fields), otherOrders);
  }

  private static TestCase.Expectation parseExpectation(
      YamlElement value, YamlElement.Fields fields) {
    if (value.isMapping() && Set.of("after").containsAll(value.readEntries("").keySet())) {
      reportEmptyExpectation(value);
    }
    var inputs = new LinkedHashMap<String, JsonNode>();
    fields
        .getValue("inputs")
        .readEntries("a mapping of job names to values")
        .forEach((name, input) -> inputs.put(name, input.readJson()));
    return new TestCase.Expectation(
        fields.getValue("state").readOptional(ExpectationParser::parseState),
        fields.getValue("error").readOptional(YamlElement::readText),
        fields.getValue("jobs").readOptional(ExpectationParser::parseNames),
        fields.getValue("waits-at").readOptional(ExpectationParser::parseNames),
        fields.getValue("variables").readObject(),
        inputs);
  }

  private static void reportEmptyExpectation(YamlElement value) {
    value.reportError("this expects nothing. Give one of " + String.join(", ", ORDER_KEYS) + ".");
  }

  private static String parseState(YamlElement value) {
    String state = value.readText();
    if (!state.isEmpty() && !STATES.contains(state)) {
      value.reportError(
          "there is no state %s. %s"
              .formatted(
                  Strings.quote(state),
                  SpellingSuggester.formatSuggestion(state, STATES, "States")));
    }
    return state;
  }

  private static List<String> parseNames(YamlElement value) {
    return value.readItems("a list of names").stream().map(YamlElement::readText).toList();
  }
}
