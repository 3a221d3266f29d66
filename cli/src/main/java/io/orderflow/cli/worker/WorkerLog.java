package io.orderflow.cli.worker;

import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.common.message.JobRequest;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Writes lines that name their attempt, with control characters escaped. Thread-safe. */
final class WorkerLog {
  private final PrintWriter writer;

  WorkerLog(PrintWriter writer) {
    this.writer = writer;
  }

  void logOutcome(JobRequest request, String description) {
    write(formatPrefix(request) + ": " + TerminalEscaper.escapeLine(description) + "\n");
  }

  /** Logs {@code lines} of the stream {@code streamName}, which may end with a line break. */
  void logOutput(JobRequest request, String streamName, List<String> lines) {
    String prefix = formatPrefix(request) + ", " + streamName + ": ";
    var text = new StringBuilder();
    for (String line : lines) {
      int lineBreakLength = line.endsWith("\r\n") ? 2 : line.endsWith("\n") ? 1 : 0;
      text.append(prefix)
          .append(TerminalEscaper.escapeLine(line.substring(0, line.length() - lineBreakLength)))
          .append('\n');
    }
    write(text.toString());
  }

  private void write(String text) {
    writer.write(text);
    writer.flush();
  }

  private static String formatPrefix(JobRequest request) {
    return TerminalEscaper.escapeLine(
        "%s %s of order %s, attempt %d"
            .formatted(
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                request.job(),
                request.orderId(),
                request.attempt()));
  }
}
