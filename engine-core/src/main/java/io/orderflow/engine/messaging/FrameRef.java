package io.orderflow.engine.messaging;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * The address of a running step.
 *
 * @param scopeId the {@code foreach} iteration that contains the step, or 0 outside any iteration
 * @param frameId unique within the run
 * @param epoch fencing counter, incremented for each new request so that responses to earlier
 *     requests are ignored
 */
public record FrameRef(
    String orderId,
    String runId,
    @JsonProperty("scope") long scopeId,
    @JsonProperty("frame") long frameId,
    @JsonProperty("round") int epoch) {}
