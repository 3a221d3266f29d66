package io.orderflow.latecomer.rule;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;

/**
 * The start time of a run.
 *
 * @param uptimeMs the engine's uptime at the start, as defined by {@link EngineClock}
 * @param wallClockMs the start in epoch milliseconds
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"uptimeMs", "wallClockMs"})
public record StartTime(long uptimeMs, long wallClockMs) {}
