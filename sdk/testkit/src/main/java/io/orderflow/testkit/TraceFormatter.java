package io.orderflow.testkit;

import io.orderflow.common.message.Durations;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Formats transitions as the lines that a failed test prints. */
final class TraceFormatter {
  private static final int MAX_LINES = 100;
  private static final int MAX_MESSAGE_LENGTH = 200;

  private TraceFormatter() {}

  /** Returns the last {@code MAX_LINES} transitions, with their times since {@code startTime}. */
  static String formatTrace(List<Transition> transitions, Instant startTime) {
    int omittedCount = Math.max(0, transitions.size() - MAX_LINES);
    boolean showsOrderIds =
        transitions.stream().map(Transition::toRecordKey).distinct().count() > 1;
    var trace = new StringBuilder(transitions.isEmpty() ? "No step ran." : "Steps that ran:");
    if (omittedCount > 0) {
      trace.append("\n  (").append(omittedCount).append(" earlier transitions are omitted)");
    }
    for (Transition transition : transitions.subList(omittedCount, transitions.size())) {
      trace.append(
          "\n  %6s  %s%s%s"
              .formatted(
                  "+" + Durations.format(Duration.between(startTime, transition.at())),
                  showsOrderIds ? "[" + transition.toRecordKey() + "] " : "",
                  transition.type().getWireName(),
                  formatDetail(transition)));
    }
    return trace.toString();
  }

  private static String formatDetail(Transition transition) {
    if (transition instanceof Transition.OfStep step) {
      Transition.Wait wait = step.waiting();
      return " "
          + step.execution().step()
          + (wait == null ? "" : " (" + wait.reason() + " " + wait.on() + ")")
          + formatFailure(step.error());
    }
    if (transition instanceof Transition.OfOrder order) {
      return (order.type() == TransitionType.ORDER_STARTED ? " " + order.run().workflow() : "")
          + (order.name() == null ? "" : " " + order.name())
          + formatFailure(order.error());
    }
    return "";
  }

  private static String formatFailure(@Nullable Failure failure) {
    return failure == null
        ? ""
        : " (%s: %s)"
            .formatted(failure.code(), Strings.truncate(failure.message(), MAX_MESSAGE_LENGTH));
  }
}
