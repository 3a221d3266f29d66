package io.orderflow.client;

import io.orderflow.common.message.AttemptReport;
import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job request that a worker has read. It converts every outcome of the handler to a result. */
final class Job {
  private static final Logger LOG = LoggerFactory.getLogger(Job.class);
  private static final int MAX_EXCEPTION_CHARS = 2000;

  final JobKey key;
  final JobContext context;
  final PartitionProgress progress;
  final long offset;
  final int sizeBytes;

  private final JobRequest request;
  private volatile @Nullable Instant startedAt;
  private volatile boolean abandoned;

  Job(JobRequest request, PartitionProgress progress, long offset, int sizeBytes) {
    this.key = new JobKey(request.orderId(), request.jobId());
    this.context = new JobContext(request);
    this.request = request;
    this.progress = progress;
    this.offset = offset;
    this.sizeBytes = sizeBytes;
  }

  /** Returns when the handler was invoked, or null if it was not. */
  @Nullable Instant getStartedAt() {
    return startedAt;
  }

  /** Returns whether the job was stopped for a shutdown, so that it must run again. */
  boolean isAbandoned() {
    return abandoned;
  }

  /**
   * Invokes {@code handler} unless the job must not start, and returns the result to send. Returns
   * null if the result is deferred, or if the job was stopped for a shutdown.
   */
  OrderEvent.@Nullable JobResult execute(JobHandler handler, String workerName) {
    OrderEvent.JobResult result = computeResult(handler);
    if (result instanceof OrderEvent.FailJob) {
      switch (context.getStopReason()) {
        case null -> {}
        case CANCELLED ->
            result =
                request.createFailEvent(
                    JobCancellation.FAILURE_CODE,
                    startedAt == null
                        ? "The job was cancelled before it started."
                        : "The job was cancelled and has stopped.",
                    false);
        case SHUTDOWN -> {
          abandoned = true;
          return null;
        }
      }
    }
    return result == null ? null : addReport(result, workerName);
  }

  private OrderEvent.JobResult addReport(OrderEvent.JobResult result, String workerName) {
    AttemptReport handlerReport = result.report();
    String log =
        handlerReport == null || handlerReport.log() == null
            ? context.getLog()
            : handlerReport.log();
    return result.withReport(new AttemptReport(startedAt, workerName, log));
  }

  private OrderEvent.@Nullable JobResult computeResult(JobHandler handler) {
    Instant now = Instant.now();
    if (context.getStopReason() != null) {
      return request.createFailEvent(JobCancellation.FAILURE_CODE, "The job did not start.", false);
    }
    if (request.deadline() != null && request.deadline().isBefore(now)) {
      return request.createFailEvent(
          "timeout",
          "The deadline %s passed before the job could start.".formatted(request.deadline()),
          true);
    }
    startedAt = now.truncatedTo(ChronoUnit.MILLIS);
    Object returned;
    try {
      returned = context.invokeHandler(handler);
    } catch (JobFailedException e) {
      return e.createFailEvent(request);
    } catch (Throwable e) {
      if (context.getStopReason() == null) {
        LOG.warn("The handler for job {} of order {} failed", request.job(), request.orderId(), e);
      }
      return request.createFailEvent(
          "worker-error", Strings.truncate(e.toString(), MAX_EXCEPTION_CHARS), true);
    }
    return context.isResultDeferred() ? null : convertToResult(returned);
  }

  private OrderEvent.JobResult convertToResult(@Nullable Object returned) {
    try {
      return returned instanceof OrderEvent.JobResult result
          ? result
          : request.createCompleteEvent(VariableMapper.toVariables(returned));
    } catch (RuntimeException | StackOverflowError e) {
      return createInvalidOutputEvent(e);
    }
  }

  /** Creates a failure that is not retried, because another attempt would repeat the work. */
  OrderEvent.FailJob createInvalidOutputEvent(Throwable cause) {
    return request.createFailEvent(
        "invalid-output",
        "Cannot convert the handler's result to variables: "
            + Strings.truncate(String.valueOf(cause.getMessage()), MAX_EXCEPTION_CHARS),
        false);
  }
}
