package io.orderflow.latecomer.rule;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.orderflow.common.message.WatermarkRecord;
import java.time.Instant;

/**
 * The clock of one partition, derived from the engine's watermark records.
 *
 * <p>In addition to wall-clock time it tracks <em>uptime</em>: the time in which the engine was
 * running without a backlog. Only uptime counts towards lateness, because an outage or a backlog
 * also delays healthy runs.
 *
 * @param publishedAtMs when the engine wrote its last watermark record, or 0 before the first
 * @param watermarkMs the watermark in that record
 * @param uptimeMs the total uptime at {@code publishedAtMs}
 * @param baselineLagMs the watermark lag in normal operation, including the clock skew between
 *     engine and broker
 * @param recoveredAtMs the time from which uptime accumulates again after an outage
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"publishedAtMs", "watermarkMs", "uptimeMs", "baselineLagMs", "recoveredAtMs"})
public record EngineClock(
    long publishedAtMs, long watermarkMs, long uptimeMs, long baselineLagMs, long recoveredAtMs) {
  public static final EngineClock UNSET = new EngineClock(0, 0, 0, 0, 0);

  /** An active engine publishes a watermark record every second. */
  private static final long MAX_TICK_INTERVAL_MS = 1500;

  /** An idle engine publishes a watermark record every five seconds. */
  private static final long MAX_IDLE_INTERVAL_MS = 7000;

  private static final long TOLERATED_LAG_MS = 1000;

  /**
   * After a delay this long, workers may have to rejoin their group or wait for a transaction
   * timeout.
   */
  private static final long OUTAGE_THRESHOLD_MS = 3000;

  private static final long MAX_RECOVERY_MS = 30_000;

  /**
   * A small lag that persists for 50 times its length becomes the baseline, because the averages
   * then include it.
   */
  private static final long LAG_ADAPTATION_FACTOR = 50;

  private static final long STALENESS_THRESHOLD_MS = 10_000;

  /** Kafka's default limit on how far a record's timestamp may lie in the future. */
  private static final long MAX_CLOCK_SKEW_MS = 3_600_000;

  public EngineClock advanceTo(WatermarkRecord watermarkRecord) {
    long newPublishedAtMs = watermarkRecord.at().toEpochMilli();
    long newWatermarkMs = Math.min(newPublishedAtMs, watermarkRecord.watermark().toEpochMilli());
    if (!isSet()) {
      return new EngineClock(newPublishedAtMs, newWatermarkMs, 0, 0, 0);
    }
    long elapsedMs = Math.max(0, newPublishedAtMs - publishedAtMs);
    long tickIntervalMs =
        (watermarkRecord.idle() && elapsedMs <= MAX_IDLE_INTERVAL_MS)
            ? Math.min(elapsedMs, MAX_TICK_INTERVAL_MS)
            : elapsedMs;
    long lagMs = newPublishedAtMs - newWatermarkMs;
    long lagAdaptationMs =
        lagMs <= STALENESS_THRESHOLD_MS
            ? Math.min(tickIntervalMs, MAX_TICK_INTERVAL_MS) / LAG_ADAPTATION_FACTOR
            : 0;
    long newBaselineLagMs = Math.min(lagMs, baselineLagMs + lagAdaptationMs);
    long backlogMs = lagMs - newBaselineLagMs;
    long delayMs = Math.max(tickIntervalMs, backlogMs);
    // The bound undoes the effect of a record that was dated in the future.
    long recoveredBefore = Math.min(recoveredAtMs, newPublishedAtMs + MAX_RECOVERY_MS);
    long newRecoveredAtMs =
        delayMs < OUTAGE_THRESHOLD_MS
            ? recoveredBefore
            : Math.max(recoveredBefore, newPublishedAtMs + Math.min(2 * delayMs, MAX_RECOVERY_MS));
    boolean countsAsUptime =
        tickIntervalMs <= MAX_TICK_INTERVAL_MS
            && backlogMs <= TOLERATED_LAG_MS
            && publishedAtMs >= newRecoveredAtMs;
    return new EngineClock(
        newPublishedAtMs,
        newWatermarkMs,
        uptimeMs + (countsAsUptime ? elapsedMs : 0),
        newBaselineLagMs,
        newRecoveredAtMs);
  }

  public boolean isSet() {
    return publishedAtMs != 0;
  }

  /**
   * Returns whether the last watermark record is recent. It is not while the engine is down or this
   * service is reading old records.
   */
  public boolean isCurrent(Instant wallClock) {
    long ageMs = wallClock.toEpochMilli() - publishedAtMs;
    return ageMs <= STALENESS_THRESHOLD_MS && ageMs >= -MAX_CLOCK_SKEW_MS;
  }

  /**
   * Returns whether the watermark is stale, either because {@link #isCurrent} is false or because
   * the engine has a backlog.
   */
  public boolean isStalled(Instant wallClock) {
    return wallClock.toEpochMilli() - watermarkMs > STALENESS_THRESHOLD_MS;
  }

  /** Returns the uptime at {@code instantMs}, extrapolated from the last watermark record. */
  public long computeUptimeAt(long instantMs) {
    return isSet() ? uptimeMs + Math.clamp(instantMs - publishedAtMs, 0, MAX_IDLE_INTERVAL_MS) : 0;
  }

  /** Returns the uptime at the watermark. */
  public long computeUptimeAtWatermark() {
    return uptimeMs - Math.min(publishedAtMs - watermarkMs, baselineLagMs + TOLERATED_LAG_MS);
  }
}
