package io.orderflow.engine.barrier;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import java.util.Map;

/**
 * A message to a barrier.
 *
 * @param needs the number of orders of each workflow that a match requires
 */
@JsonTypeName("sync")
public record BarrierMessage(
    @JsonProperty("move") Operation operation,
    String name,
    String session,
    String workflow,
    Map<String, Integer> needs,
    @JsonProperty("ticket") FrameRef frameRef)
    implements InternalMessage {

  /**
   * The operation of the waiting step. All except {@code ARRIVE} are ignored after the step has
   * been matched.
   */
  public enum Operation {
    ARRIVE,
    @JsonProperty("PAUSE")
    SUSPEND,
    RESUME,
    LEAVE
  }

  public String toAddress() {
    return formatAddress(name, session);
  }

  public static String formatAddress(String name, String session) {
    return name + "\n" + session;
  }
}
