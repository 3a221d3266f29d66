package io.orderflow.client;

import static java.util.Objects.requireNonNullElseGet;

import io.orderflow.common.message.AttemptReport;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One attempt of a job, as its handler sees it. Thread-safe. */
public final class JobContext {
  private final JobRequest request;
  private @Nullable StringBuilder log;
  private @Nullable StopReason stopReason;
  private @Nullable Thread handlerThread;
  private @Nullable Runnable stopAction;
  private boolean resultDeferred;

  /** Creates the context of {@code request}. A handler's unit test can call this. */
  public JobContext(JobRequest request) {
    this.request = request;
  }

  public JobRequest getRequest() {
    return request;
  }

  /**
   * Converts the step's {@code input}, or the order's variables if it has none, to {@code type}.
   * Properties that {@code type} does not have are ignored.
   *
   * @throws JobFailedException with the non-retryable code {@code invalid-input}
   */
  public <T> T getInput(Class<T> type) {
    @SuppressWarnings("unchecked") // Class.cast would reject a primitive type.
    T input = (T) getInput((Type) type);
    return input;
  }

  /** Like {@link #getInput(Class)}, for a generic {@code type}. */
  public Object getInput(Type type) {
    JsonNode input = request.input();
    return VariableMapper.readInput(
        input != null ? input : requireNonNullElseGet(request.variables(), Json::createObject),
        type);
  }

  /**
   * Appends {@code text}, with no line break added, to the attempt's log. The last 16 KiB are sent
   * with the result, whether the job completes, fails or is cancelled.
   */
  public synchronized void appendLog(String text) {
    if (log == null) {
      log = new StringBuilder();
    }
    // A character has at least one byte, so AttemptReport drops whatever is dropped here.
    int retainedChars = AttemptReport.MAX_LOG_BYTES + 1;
    log.append(text, Math.max(0, text.length() - retainedChars), text.length());
    if (log.length() > 2 * retainedChars) {
      log.delete(0, log.length() - retainedChars);
    }
  }

  /** Returns the end of the attempt's log, or null if it is empty. */
  public synchronized @Nullable String getLog() {
    return log == null || log.isEmpty() ? null : log.toString();
  }

  /** Returns why the job must stop, or null if it may continue. It is set before the interrupt. */
  public synchronized @Nullable StopReason getStopReason() {
    return stopReason;
  }

  public boolean isCancelled() {
    return getStopReason() == StopReason.CANCELLED;
  }

  /**
   * Throws if the job must stop. A handler that computes without blocking calls this periodically.
   */
  public void throwIfStopRequested() throws InterruptedException {
    StopReason reason = getStopReason();
    if (reason != null) {
      throw new InterruptedException("The job must stop: " + reason + ".");
    }
  }

  /**
   * Makes a stop request run {@code action} on a new thread in place of the interrupt. It suits
   * work that an interrupt would abandon but not stop, such as a JDBC statement. If a stop has
   * already been requested, {@code action} starts at once. Null restores the interrupt.
   */
  public synchronized void setStopAction(@Nullable Runnable action) {
    stopAction = action;
    if (stopReason != null) {
      signalHandler();
    }
  }

  /**
   * Makes the worker send no result when the handler returns, because another program sends {@code
   * job.complete} or {@code job.fail} later.
   */
  public synchronized void deferResult() {
    resultDeferred = true;
  }

  /**
   * Sets the stop reason and interrupts the handler. The worker calls this; a handler calls it with
   * {@link StopReason#SHUTDOWN} before it throws to leave the job in its queue until the worker has
   * stopped. {@link StopReason#CANCELLED} is never replaced.
   */
  public synchronized void requestStop(StopReason reason) {
    boolean isFirstRequest = stopReason == null;
    if (stopReason != StopReason.CANCELLED) {
      stopReason = reason;
    }
    if (isFirstRequest) {
      signalHandler();
    }
  }

  synchronized boolean isResultDeferred() {
    return resultDeferred;
  }

  /** Runs {@code handler} on the current thread, which is interruptible only during this call. */
  @Nullable Object invokeHandler(JobHandler handler) throws Exception {
    synchronized (this) {
      throwIfStopRequested();
      handlerThread = Thread.currentThread();
    }
    try {
      return handler.handleJob(this);
    } finally {
      synchronized (this) {
        handlerThread = null;
        stopAction = null;
      }
      var _ = Thread.interrupted();
    }
  }

  private void signalHandler() {
    if (stopAction != null) {
      Thread.ofPlatform().daemon().name("job-stop-action").start(stopAction);
    } else if (handlerThread != null) {
      handlerThread.interrupt();
    }
  }
}
