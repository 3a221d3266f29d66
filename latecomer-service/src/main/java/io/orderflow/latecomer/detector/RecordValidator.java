package io.orderflow.latecomer.detector;

import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.message.WatermarkRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rejects values that the engine never writes, before they reach state that orders share. Each
 * method throws an {@link IllegalArgumentException} that names the field.
 */
final class RecordValidator {
  /** Far above the engine's limits, and low enough that any alert fits into 1 MiB. */
  private static final int MAX_ID_CHARS = 8192;

  private static final int MAX_NEEDS_CHARS = 512 * 1024;
  private static final Instant MAX_TIME = Instant.parse("9999-12-31T00:00:00Z");
  private static final long MAX_DURATION_MS = Duration.ofDays(36_525).toMillis();

  private RecordValidator() {}

  static void validateTransition(String recordKey, Transition.OfRun transition) {
    check(recordKey.equals(transition.toRecordKey()), "orderId differs from the record key");
    validateId("orderId", recordKey);
    validateId("runId", transition.run().runId());
    validateId("workflow", transition.run().workflow());
    validateLength("eventId", transition.eventId());
    validateTime("at", transition.at());
    check(transition.seq() > 0, "seq is not positive");
    switch (transition) {
      case Transition.OfOrder order -> {
        check(
            order.planDay() == null
                || (order.planDay().getYear() >= 1969 && order.planDay().getYear() <= 9999),
            "planDay is outside the years 1969 to 9999");
        if (order.durationMs() != null && order.type() == TransitionType.ORDER_COMPLETED) {
          validateDuration(order.durationMs());
        }
      }
      case Transition.OfStep step -> {
        check(step.execution().stepNumber() > 0, "stepNo is not positive");
        Transition.Wait wait = step.waiting();
        if (wait != null && wait.needs() != null) {
          validateLength("on", wait.on());
          validateLength("session", wait.session());
          validateNeeds(wait.needs());
        }
      }
    }
  }

  static void validateWatermark(@Nullable WatermarkRecord record) {
    if (record == null || record.at() == null || record.watermark() == null) {
      throw new IllegalArgumentException("at or watermark is missing");
    }
    validateTime("at", record.at());
    check(
        !record.watermark().isBefore(Instant.EPOCH) && record.watermark().isBefore(MAX_TIME),
        "watermark is outside the years 1970 to 9999");
  }

  static void validateDuration(long durationMs) {
    check(Math.abs((double) durationMs) <= MAX_DURATION_MS, "durationMs exceeds 100 years");
  }

  private static void validateNeeds(Map<String, Integer> needs) {
    check(!needs.containsValue(null), "needs has a null count");
    needs.keySet().forEach(workflow -> validateId("needs", workflow));
    check(
        needs.keySet().stream().mapToLong(String::length).sum() <= MAX_NEEDS_CHARS,
        "needs is too large");
  }

  private static void validateTime(String field, Instant time) {
    if (time.getEpochSecond() <= 0 || time.isAfter(MAX_TIME)) {
      throw new IllegalArgumentException(field + " is outside the years 1970 to 9999: " + time);
    }
  }

  private static void validateId(String field, String value) {
    validateLength(field, value);
    if (!Strings.isWellFormed(value)) {
      throw new IllegalArgumentException(field + " holds half of a surrogate pair");
    }
  }

  private static void validateLength(String field, @Nullable String value) {
    if (value != null && value.length() > MAX_ID_CHARS) {
      throw new IllegalArgumentException(field + " exceeds " + MAX_ID_CHARS + " characters");
    }
  }

  private static void check(boolean isValid, String violation) {
    if (!isValid) {
      throw new IllegalArgumentException(violation);
    }
  }
}
