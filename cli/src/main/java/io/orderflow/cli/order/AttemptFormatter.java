package io.orderflow.cli.order;

import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.common.http.StepAttempt;
import io.orderflow.common.http.StepExecution;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Formats the attempts of an order's steps for a terminal. */
final class AttemptFormatter {
  private AttemptFormatter() {}

  /** Returns one paragraph for each attempt, each preceded by an empty line. */
  static String formatAttempts(List<StepExecution> steps) {
    return steps.stream()
        .filter(StepExecution::hasAttemptDetails)
        .flatMap(step ->
            step.attemptHistory().stream().map(attempt -> "\n\n" + formatAttempt(step, attempt)))
        .collect(Collectors.joining());
  }

  private static String formatAttempt(StepExecution step, StepAttempt attempt) {
    var lines = new ArrayList<String>();
    lines.add("Step %d (%s), attempt %d".formatted(step.stepNo(), step.step(), attempt.attempt()));
    addField(lines, "Worker", attempt.worker());
    addField(lines, "Requested", attempt.requestedAt());
    addField(lines, "Started", attempt.startedAt());
    addField(lines, "Ended", attempt.endTime());
    addField(lines, "Error", ShowCommand.formatError(attempt.error()));
    if (attempt.log() != null) {
      // The prefix keeps a line of the log from passing for the command's own output.
      attempt.log().lines().forEach(line -> lines.add("  | " + line.replace("\t", "    ")));
    }
    return lines.stream().map(TerminalEscaper::escapeLine).collect(Collectors.joining("\n"));
  }

  private static void addField(List<String> lines, String label, @Nullable Object value) {
    if (value != null) {
      lines.add("  %-10s %s".formatted(label, value));
    }
  }
}
