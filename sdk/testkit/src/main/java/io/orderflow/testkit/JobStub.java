package io.orderflow.testkit;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The response of a stubbed worker to one attempt of a job, or of a stubbed user to a task.
 *
 * <p>Variables may be a {@code Map}, a record or a Jackson {@code ObjectNode}.
 */
public final class JobStub {
  /** What a stub sends. */
  sealed interface Response {}

  record Completion(ObjectNode variables) implements Response {}

  record JobFailure(String code, String message, boolean retry, @Nullable Duration retryAfter)
      implements Response {}

  record NoResponse() implements Response {}

  final Response response;
  final Duration delay;

  private JobStub(Response response, Duration delay) {
    this.response = response;
    this.delay = delay;
  }

  /** Completes with no variables. */
  public static JobStub complete() {
    return complete(Map.of());
  }

  /** Completes with {@code variables}. A SQL step takes its value from {@code result}. */
  public static JobStub complete(Object variables) {
    return new JobStub(new Completion(Variables.toObject(variables)), Duration.ZERO);
  }

  /** Fails with {@code code}, and allows a retry. */
  public static JobStub fail(String code) {
    return fail(code, "The stub failed with " + code + ".", true, null);
  }

  /**
   * Fails with the fields of a {@code job.fail} event.
   *
   * @param retry false ends the step's retries
   * @param retryAfter replaces the step's next retry delay, unless it is null
   */
  public static JobStub fail(
      String code, String message, boolean retry, @Nullable Duration retryAfter) {
    return new JobStub(new JobFailure(code, message, retry, retryAfter), Duration.ZERO);
  }

  /** Leaves the job or task open. */
  public static JobStub noResponse() {
    return new JobStub(new NoResponse(), Duration.ZERO);
  }

  /** Returns this stub with its response sent {@code responseDelay} after the request. */
  public JobStub after(Duration responseDelay) {
    if (responseDelay.isNegative()) {
      throw new IllegalArgumentException("responseDelay is negative: " + responseDelay);
    }
    return new JobStub(response, Duration.ofMillis(responseDelay.toMillis()));
  }
}
