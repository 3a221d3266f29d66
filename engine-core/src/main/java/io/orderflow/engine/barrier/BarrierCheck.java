package io.orderflow.engine.barrier;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;

/** Asks a barrier whether it has the waiter. It replies only if it does not. */
@JsonTypeName("sync.check")
public record BarrierCheck(@JsonProperty("ticket") FrameRef frameRef) implements InternalMessage {}
