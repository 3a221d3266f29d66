package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A message to an order from another order or from a schedule. */
public sealed interface OrderMessage extends InternalMessage {
  /** The id of the order that receives the message. */
  String orderId();

  /** Fails a run whose request to a gate or a sync point could not be applied. */
  @JsonTypeName("order.fail")
  record Fail(String orderId, String runId, Failure failure) implements OrderMessage {}

  /**
   * Starts either a child order, which inherits its parent's plan day, or an order whose schedule
   * is due.
   */
  @JsonTypeName("order.start")
  record StartOrder(
      String orderId,
      String workflow,
      String version,
      ObjectNode variables,
      @Nullable Long dueMs,
      @Nullable Long planEpochDay,
      @JsonProperty("lineage") @Nullable ParentInfo parentInfo,
      @Nullable JobSettings jobSettings)
      implements OrderMessage {}

  /**
   * What the jobs of a child order inherit from the step that starts it. See {@code OrderState}.
   */
  record JobSettings(String keyScope, boolean protectedByCaller, @Nullable Long cancelGraceMs) {}

  /**
   * Ends the wait for the cancelled {@code job}, unless a heartbeat has moved its end from {@code
   * dueMs}.
   */
  @JsonTypeName("order.grace-expired")
  record GraceExpired(FrameRef job, long dueMs) implements OrderMessage {
    @Override
    public String orderId() {
      return job.orderId();
    }
  }

  /**
   * Cancels a child order whose calling step has been cancelled.
   *
   * @param waitingCaller the calling step, if its order waits for the child's end
   * @param force true to end the child without waiting for its jobs; otherwise null
   */
  @JsonTypeName("order.cancel-child")
  record CancelChild(
      String orderId,
      String parentOrderId,
      @Nullable FrameRef waitingCaller,
      @Nullable Boolean force)
      implements OrderMessage {
    public Termination toTermination() {
      return new Termination(
          TransitionType.ORDER_CANCELLED,
          null,
          "The step of " + Strings.quote(parentOrderId) + " that called it has ended.",
          null,
          force != null);
    }
  }

  /**
   * Reports the end of a child order to {@code caller}. {@code failure} is null only if the child
   * completed.
   */
  @JsonTypeName("order.child-ended")
  record ChildEnded(FrameRef caller, @Nullable Failure failure, ObjectNode variables)
      implements OrderMessage {
    static ChildEnded of(
        FrameRef caller,
        String childId,
        TransitionType endType,
        @Nullable Failure failure,
        ObjectNode variables) {
      if (endType == TransitionType.ORDER_COMPLETED) {
        return new ChildEnded(caller, null, variables);
      }
      return new ChildEnded(
          caller,
          requireNonNullElse(
              failure,
              new Failure(
                  "child-" + endType.getOutcome(),
                  "The child order " + childId + " was " + endType.getOutcome() + ".")),
          Json.createObject());
    }

    @Override
    public String orderId() {
      return caller.orderId();
    }
  }

  /**
   * Makes an order send again what Kafka may have lost.
   *
   * @param gapEndMs the time before which input was lost; 0 if only job topics have lost records
   */
  @JsonTypeName("order.recover")
  record Recover(String orderId, long gapEndMs) implements OrderMessage {}

  /** Asks for {@code release} to be sent if {@code frame} no longer holds what it releases. */
  @JsonTypeName("order.check-frame")
  record CheckFrame(FrameRef frame, InternalMessage release) implements OrderMessage {
    @Override
    public String orderId() {
      return frame.orderId();
    }
  }

  /** Asks for {@code caller} to be failed if its child order is not live. */
  @JsonTypeName("order.check-child")
  record CheckChild(String orderId, FrameRef caller) implements OrderMessage {}
}
