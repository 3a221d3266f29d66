package io.orderflow.common.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.time.Instant;

/**
 * The watermark of one engine partition, written about once a second together with its transitions.
 *
 * @param watermark every event appended before this time has been applied to the partition's orders
 * @param at the engine's time of writing, which is also the record timestamp
 * @param idle whether the engine was idle since the previous record, and so skipped a few seconds
 */
public record WatermarkRecord(
    Instant watermark,
    Instant at,
    @JsonProperty("rested") @JsonSetter(nulls = Nulls.AS_EMPTY) boolean idle) {
  public static final String TYPE = "engine.progress";

  public WatermarkRecord(Instant watermark, Instant at) {
    this(watermark, at, false);
  }
}
