package io.orderflow.engine.worker.support;

import io.orderflow.client.JobContext;
import io.orderflow.client.JobFailedException;
import io.orderflow.client.JobHandler;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent.JobResult;
import io.orderflow.engine.workflow.Action;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;

/**
 * The base class for a built-in worker whose job input has type {@code I}. Every request gets a
 * response.
 */
public abstract class BuiltinWorker<I> implements JobHandler {
  private static final Logger LOG = LoggerFactory.getLogger(BuiltinWorker.class);

  private final ObjectReader inputReader;

  protected BuiltinWorker(Class<I> inputType) {
    this.inputReader = Json.MAPPER.readerFor(inputType);
  }

  /**
   * Executes the job and returns its result, or null if it has none.
   *
   * @throws JobFailedException if the job fails
   */
  protected abstract @Nullable JsonNode executeJob(JobContext job, I input);

  /** Returns the number of jobs to execute concurrently. */
  public abstract int getConcurrency();

  /** Executes {@code request} on the current thread, with no means to cancel it. */
  public final JobResult handleRequest(JobRequest request) {
    return handleJob(new JobContext(request));
  }

  @Override
  public final JobResult handleJob(JobContext job) {
    JobRequest request = job.getRequest();
    try {
      return createCompletion(request, executeJob(job, parseInput(request)));
    } catch (JobFailedException failure) {
      return failure.createFailEvent(request);
    } catch (RuntimeException e) {
      LOG.error(
          "Unexpected exception in the worker for step {} of workflow {}",
          request.step(),
          request.workflow(),
          e);
      return JobFailedException.nonRetryable(
              "worker-error", "The worker failed: see the engine's log.")
          .createFailEvent(request);
    }
  }

  /**
   * Throws if the request's deadline has passed, because the engine has then timed out the attempt
   * and may have sent the next one.
   */
  protected static void checkDeadline(JobRequest request) {
    if (request.deadline() != null && !Instant.now().isBefore(request.deadline())) {
      throw JobFailedException.retryable(
          "timeout", "The deadline passed before the job could start.");
    }
  }

  protected static JobResult createCompletion(JobRequest request, @Nullable JsonNode result) {
    return request.createCompleteEvent(
        result == null ? null : Json.createObject().set(Action.Job.RESULT_VARIABLE, result));
  }

  private I parseInput(JobRequest request) {
    if (request.input() == null || !request.input().isObject()) {
      throw JobFailedException.nonRetryable("invalid-input", "The request has no input.");
    }
    try {
      return inputReader.readValue(request.input());
    } catch (JacksonException e) {
      throw JobFailedException.nonRetryable(
          "invalid-input", "Unreadable input: " + Json.describeParseError(e));
    }
  }
}
