package io.orderflow.cli.worker;

import static io.orderflow.cli.worker.ResultBuffer.MAX_RESULT_BYTES;

import io.orderflow.cli.terminal.CommandException;
import io.orderflow.client.JobContext;
import io.orderflow.client.JobFailedException;
import io.orderflow.client.JobHandler;
import io.orderflow.client.StopReason;
import io.orderflow.common.alert.CheckResultFormatter;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Runs a child process for each job request and converts its outcome to the job's result. */
final class ProcessJobHandler implements JobHandler {
  private static final int SIGNAL_EXIT_CODE_BASE = 128;

  private final List<String> command;
  private final ProcessTracker tracker;
  private final Duration killTimeout;
  private final WorkerLog workerLog;
  private final CountDownLatch shutdownLatch = new CountDownLatch(1);
  private final CompletableFuture<CommandException> fatalError = new CompletableFuture<>();

  /** {@code killTimeout} is the time from SIGTERM to SIGKILL. */
  ProcessJobHandler(
      List<String> command, ProcessTracker tracker, Duration killTimeout, PrintWriter logWriter) {
    this.command = command;
    this.tracker = tracker;
    this.killTimeout = killTimeout;
    this.workerLog = new WorkerLog(logWriter);
  }

  void markStopping() {
    shutdownLatch.countDown();
  }

  /** Blocks until the program cannot be started, and returns that error. */
  CommandException awaitFatalError() {
    return fatalError.join();
  }

  @Override
  public @Nullable JsonNode handleJob(JobContext job) throws InterruptedException {
    JobRequest request = job.getRequest();
    long startNanos = System.nanoTime();
    var output = new ProgramOutput(job, workerLog);
    try {
      runProgram(job, output);
      JsonNode variables = parseResult(output.getResult());
      long durationMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
      workerLog.logOutcome(
          request, "done in " + CheckResultFormatter.formatDuration(durationMillis));
      return variables;
    } catch (JobFailedException e) {
      output.logUnusedResult();
      workerLog.logOutcome(request, "failed with " + e.getCode() + ": " + e.getMessage());
      throw e;
    } catch (InterruptedException e) {
      output.logUnusedResult();
      workerLog.logOutcome(
          request, job.isCancelled() ? "cancelled" : "stopped; the job stays in its queue");
      throw e;
    }
  }

  /** Returns once the program has exited with 0 and none of its processes is left. */
  private void runProgram(JobContext job, ProgramOutput output) throws InterruptedException {
    JobRequest request = job.getRequest();
    int exitCode;
    try (var process =
        ChildProcess.start(tracker, command, Json.serialize(request), output, killTimeout)) {
      exitCode = process.awaitExit(request.deadline());
      int remainingCount = process.awaitChildren();
      if (remainingCount > 0) {
        workerLog.logOutcome(
            request, "terminating background processes that the program left: " + remainingCount);
      }
    } catch (TimeoutException _) {
      // The engine uses the same code, so it does not matter whose timer fires first.
      throw JobFailedException.retryable(
          "timeout", "The program was terminated at its deadline " + request.deadline() + ".");
    } catch (IOException e) {
      throw stopWorker(job, String.valueOf(e.getMessage()));
    }
    if (exitCode == 0) {
      return;
    }
    String stderrTail = output.getStderrTail();
    if (tracker.isStartFailure(exitCode, stderrTail)) {
      throw stopWorker(
          job, "Cannot start " + Strings.quote(command.getFirst()) + ": " + stderrTail);
    }
    if (isWorkerStopping(exitCode)) {
      throw leaveInQueue(job);
    }
    throw JobFailedException.retryable(
        "exit-" + exitCode,
        stderrTail.isEmpty() ? "The program ended with exit code " + exitCode + "." : stderrTail);
  }

  /** Stops this worker, which is at fault, instead of failing every order in the queue. */
  private InterruptedException stopWorker(JobContext job, String cause) {
    fatalError.complete(new CommandException(cause + ". The job stays in its queue."));
    return leaveInQueue(job);
  }

  private static InterruptedException leaveInQueue(JobContext job) {
    job.requestStop(StopReason.SHUTDOWN);
    return new InterruptedException();
  }

  /**
   * Returns whether the worker is shutting down. Waits briefly, because a signal that is sent to
   * all processes, as by systemd, may reach the child process before this JVM.
   */
  private boolean isWorkerStopping(int exitCode) throws InterruptedException {
    return shutdownLatch.await(exitCode > SIGNAL_EXIT_CODE_BASE ? 1000 : 50, TimeUnit.MILLISECONDS);
  }

  /**
   * Returns the result variables, or null if standard output is plain text. An invalid result is
   * not retried: the program succeeded, so another attempt would repeat its work and its output.
   */
  private static @Nullable JsonNode parseResult(ResultBuffer result) {
    if (!result.isObject()) {
      return null;
    }
    if (result.isTooLarge()) {
      throw JobFailedException.nonRetryable(
          "too-large",
          "Standard output starts with '{' and has more than " + MAX_RESULT_BYTES + " bytes.");
    }
    try {
      return Json.MAPPER.readTree(result.getBytes());
    } catch (JacksonException e) {
      throw JobFailedException.nonRetryable(
          "invalid-output",
          "Standard output starts with '{', but is not one JSON object. Print other text to"
              + " standard error. "
              + e.getOriginalMessage());
    }
  }
}
