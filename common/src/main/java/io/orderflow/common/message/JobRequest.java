package io.orderflow.common.message;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A request for one attempt of a job. A worker responds with {@code job.complete} or {@code
 * job.fail}.
 *
 * @param jobId unique for each attempt
 * @param idempotencyKey stable across retries and resumes; different for each {@code foreach} item
 *     and loop iteration
 * @param variables the variables visible to the step; null if the step has {@code input}
 */
public record JobRequest(
    String type,
    String jobId,
    String idempotencyKey,
    String orderId,
    String runId,
    String workflow,
    String step,
    String job,
    int attempt,
    @Nullable Instant deadline,
    @Nullable ObjectNode variables,
    @Nullable JsonNode input) {

  public static final String TYPE = "job.requested";

  public OrderEvent.CompleteJob createCompleteEvent(@Nullable ObjectNode result) {
    return new OrderEvent.CompleteJob(orderId, null, jobId, result);
  }

  public OrderEvent.FailJob createFailEvent(String code, String message, boolean retry) {
    return new OrderEvent.FailJob(orderId, null, jobId, message, code, retry);
  }
}
