package io.orderflow.latecomer.rule;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;

/** The end time and duration of a completed run. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"endedMs", "durationMs"})
public record RunDuration(long endedMs, long durationMs) {}
