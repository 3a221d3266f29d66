package io.orderflow.cli.worker;

import io.orderflow.client.JobContext;
import io.orderflow.common.message.AttemptReport;
import java.util.List;

/**
 * Routes the output of one program to the worker's log, the attempt's log and the result. Each
 * stream is written by its own thread, and the other methods are called once both have ended.
 */
final class ProgramOutput {
  private static final int STDERR_TAIL_CHARS = 2000;

  private final JobContext job;
  private final WorkerLog workerLog;
  private final ResultBuffer result = new ResultBuffer();
  private final StringBuilder resultTail = new StringBuilder();
  private final StringBuilder stderrTail = new StringBuilder();

  ProgramOutput(JobContext job, WorkerLog workerLog) {
    this.job = job;
    this.workerLog = workerLog;
  }

  OutputPipe.Sink createStdoutSink() {
    var lineSplitter = new LineSplitter(this::logStdout);
    return new OutputPipe.Sink() {
      @Override
      public void write(byte[] bytes, int length) {
        result.write(bytes, length);
        lineSplitter.write(bytes, length);
      }

      @Override
      public void finish() {
        lineSplitter.finish();
      }
    };
  }

  OutputPipe.Sink createStderrSink() {
    return new LineSplitter(this::logStderr);
  }

  ResultBuffer getResult() {
    return result;
  }

  /**
   * Appends standard output that starts like a JSON object to the attempt's log. A valid result is
   * kept out of that log, which would show variables that the reports mask.
   */
  void logUnusedResult() {
    job.appendLog(resultTail.toString());
  }

  String getStderrTail() {
    int startIndex = Math.max(0, stderrTail.length() - STDERR_TAIL_CHARS);
    return (startIndex > 0 ? "…" : "") + stderrTail.substring(startIndex).strip();
  }

  private void logStdout(List<String> lines) {
    workerLog.logOutput(job.getRequest(), "stdout", lines);
    String text = String.join("", lines);
    if (result.isObject()) {
      appendToTail(resultTail, text, AttemptReport.MAX_LOG_BYTES);
    } else {
      job.appendLog(text);
    }
  }

  private void logStderr(List<String> lines) {
    workerLog.logOutput(job.getRequest(), "stderr", lines);
    String text = String.join("", lines);
    appendToTail(stderrTail, text, STDERR_TAIL_CHARS);
    job.appendLog(text);
  }

  /** Keeps one character more than {@code maxChars}, which shows that the tail is truncated. */
  private static void appendToTail(StringBuilder tail, String text, int maxChars) {
    tail.append(text).delete(0, Math.max(0, tail.length() - maxChars - 1));
  }
}
