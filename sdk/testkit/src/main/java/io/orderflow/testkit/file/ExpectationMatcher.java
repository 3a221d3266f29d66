package io.orderflow.testkit.file;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.testkit.OrderHistory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Compares one order with an expectation, and describes each difference in one line. */
final class ExpectationMatcher {
  private static final int MAX_VALUE_LENGTH = 1000;

  /** Compares JSON scalars. Numbers are equal if their values are, whatever their scale. */
  private static final Comparator<JsonNode> SCALAR_COMPARATOR =
      (first, second) ->
          first.isNumber() && second.isNumber()
              ? first.decimalValue().compareTo(second.decimalValue())
              : first.equals(second) ? 0 : 1;

  private final TestCase.Expectation expected;
  private final List<String> differences = new ArrayList<>();

  private ExpectationMatcher(TestCase.Expectation expected) {
    this.expected = expected;
  }

  /**
   * Returns the differences.
   *
   * @param order null if the order does not exist
   * @param rejection the rejection of the order's {@code order.add}, if any
   */
  static List<String> findDifferences(
      TestCase.Expectation expected, @Nullable OrderHistory order, @Nullable Rejection rejection) {
    var matcher = new ExpectationMatcher(expected);
    if (order != null) {
      matcher.matchOrder(order);
    } else {
      matcher.matchMissingOrder(rejection);
    }
    return matcher.differences;
  }

  private void matchMissingOrder(@Nullable Rejection rejection) {
    String state = rejection == null ? TestCase.Expectation.ABSENT : TestCase.Expectation.REJECTED;
    Failure error =
        rejection == null ? null : new Failure(rejection.code().getWireName(), rejection.message());
    boolean needsOrder =
        (expected.jobs() != null && !expected.jobs().isEmpty())
            || expected.waitingSteps() != null
            || !expected.variables().isEmpty()
            || !expected.inputs().isEmpty();
    if (expected.state() != null && !expected.state().equals(state)) {
      addDifference("state", expected.state(), state + formatCause(error));
    } else if (needsOrder || (expected.state() == null && expected.error() == null)) {
      addDifference("state", "an order", state + formatCause(error));
    }
    matchError(error);
  }

  private void matchOrder(OrderHistory order) {
    Failure error = order.findError().orElse(null);
    if (expected.state() != null && !expected.state().equals(order.getState())) {
      List<String> steps = order.getWaitingSteps();
      addDifference(
          "state",
          expected.state(),
          order.getState()
              + formatCause(error)
              + (steps.isEmpty() ? "" : ", waiting at " + SpellingSuggester.formatList(steps)));
    }
    matchError(error);
    if (expected.jobs() != null) {
      matchJobs(expected.jobs(), order.getJobRequests());
    }
    if (expected.waitingSteps() != null) {
      List<String> steps = order.getWaitingSteps().stream().sorted().toList();
      if (!expected.waitingSteps().stream().sorted().toList().equals(steps)) {
        addDifference("waits-at", expected.waitingSteps(), steps);
      }
    }
    if (!expected.variables().isEmpty()) {
      matchFields("variables", expected.variables(), order.getVariables());
    }
    expected.inputs().forEach((name, input) -> matchInput(name, input, order.getInputs(name)));
  }

  private void matchError(@Nullable Failure error) {
    if (expected.error() != null && (error == null || !error.code().equals(expected.error()))) {
      addDifference(
          "error",
          expected.error(),
          error == null ? "none" : error.code() + ": " + error.message());
    }
  }

  /** An entry matches the request at its index by step id or by job name. */
  private void matchJobs(List<String> expectedNames, List<JobRequest> requests) {
    List<String> names =
        IntStream.range(0, requests.size())
            .mapToObj(index -> {
              JobRequest request = requests.get(index);
              return index < expectedNames.size() && expectedNames.get(index).equals(request.step())
                  ? request.step()
                  : request.job();
            })
            .toList();
    if (!names.equals(expectedNames)) {
      addDifference("jobs", expectedNames, names);
    }
  }

  private void matchInput(String name, JsonNode expectedInput, List<JsonNode> inputs) {
    if (inputs.isEmpty()) {
      addDifference("inputs." + name, expectedInput, "never requested");
    } else if (expectedInput.isObject() && inputs.getLast().isObject()) {
      matchFields("inputs." + name, expectedInput, inputs.getLast());
    } else {
      matchValue("inputs." + name, expectedInput, inputs.getLast());
    }
  }

  /** Compares the fields that {@code expectedObject} has. A name may be a dotted path. */
  private void matchFields(String label, JsonNode expectedObject, JsonNode object) {
    expectedObject.forEachEntry((name, value) ->
        matchValue(
            label + "." + name,
            value,
            object.has(name) ? object.get(name) : VariablePath.parse(name).findValue(object::get)));
  }

  private void matchValue(String label, JsonNode expectedValue, @Nullable JsonNode value) {
    if (value == null || !expectedValue.equals(SCALAR_COMPARATOR, value)) {
      addDifference(label, expectedValue, value == null ? "absent" : value);
    }
  }

  private void addDifference(String label, Object expectedValue, Object value) {
    differences.add(
        "%s: expected %s, but was %s"
            .formatted(
                label,
                Strings.truncate(expectedValue.toString(), MAX_VALUE_LENGTH),
                Strings.truncate(value.toString(), MAX_VALUE_LENGTH)));
  }

  private static String formatCause(@Nullable Failure error) {
    return error == null ? "" : " (" + error.code() + ": " + error.message() + ")";
  }
}
