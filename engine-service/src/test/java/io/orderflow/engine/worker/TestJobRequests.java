package io.orderflow.engine.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.time.Instant;
import java.util.UUID;

/** Creates job requests as the engine would send them. */
public final class TestJobRequests {
  private TestJobRequests() {}

  public static JobRequest of(Object input) {
    return of(input, "key-1", null);
  }

  public static JobRequest forOrder(String orderId, Object input) {
    return of(orderId, input, "key-1", null);
  }

  public static JobRequest of(Object input, String idempotencyKey, Instant deadline) {
    return of("A1", input, idempotencyKey, deadline);
  }

  private static JobRequest of(
      String orderId, Object input, String idempotencyKey, Instant deadline) {
    var request =
        new JobRequest(
            JobRequest.TYPE,
            UUID.randomUUID().toString(),
            idempotencyKey,
            orderId,
            "run-1",
            "shop/order",
            "step",
            "job",
            1,
            deadline,
            null,
            Json.MAPPER.valueToTree(input));
    return Json.deserialize(Json.serialize(request), JobRequest.class);
  }

  public static OrderEvent.FailJob assertFailure(OrderEvent.JobResult response) {
    assertThat(response).isInstanceOf(OrderEvent.FailJob.class);
    return (OrderEvent.FailJob) response;
  }
}
