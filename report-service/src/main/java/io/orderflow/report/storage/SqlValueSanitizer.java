package io.orderflow.report.storage;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Converts any value to one that PostgreSQL accepts, so that no record can block ingestion. */
public final class SqlValueSanitizer {
  /** Two keys of this length, at three bytes per character, still fit into one index entry. */
  private static final int MAX_KEY_CHARS = 400;

  private static final int MAX_TEXT_CHARS = 16_384;
  private static final long MAX_DURATION_MS = Duration.ofDays(100 * 365).toMillis();
  private static final Instant MIN_INSTANT = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant MAX_INSTANT = Instant.parse("9999-12-31T00:00:00Z");

  private SqlValueSanitizer() {}

  /**
   * Returns the form in which an id or a name is stored and must be looked up. A key that is too
   * long or has invalid characters gets a hash suffix, so that distinct keys stay distinct.
   * Idempotent.
   */
  public static String sanitizeKey(String text) {
    String validText = replaceInvalidCharacters(text);
    if (text.length() <= MAX_KEY_CHARS && validText.equals(text)) {
      return text;
    }
    var utf16Bytes = ByteBuffer.allocate(2 * text.length());
    utf16Bytes.asCharBuffer().put(text);
    String hash = UUID.nameUUIDFromBytes(utf16Bytes.array()).toString().substring(19);
    return Strings.truncate(validText, MAX_KEY_CHARS - 20) + "#" + hash;
  }

  public static @Nullable String sanitizeNullableKey(@Nullable String text) {
    return text == null ? null : sanitizeKey(text);
  }

  public static @Nullable String sanitizeText(@Nullable String text) {
    return text == null ? null : replaceInvalidCharacters(Strings.truncate(text, MAX_TEXT_CHARS));
  }

  /**
   * Serializes {@code value} without a length limit. JSON escapes NUL, so text columns accept it.
   */
  public static @Nullable String toSanitizedJson(@Nullable Object value) {
    return value == null ? null : replaceInvalidCharacters(Json.MAPPER.writeValueAsString(value));
  }

  public static Instant clampInstant(Instant time) {
    return time.isBefore(MIN_INSTANT)
        ? MIN_INSTANT
        : time.isAfter(MAX_INSTANT) ? MAX_INSTANT : time;
  }

  public static LocalDate clampDate(LocalDate day) {
    return LocalDate.ofInstant(
        clampInstant(day.atStartOfDay().toInstant(ZoneOffset.UTC)), ZoneOffset.UTC);
  }

  /** Clamps {@code durationMs} to between 0 and 100 years, so that sums cannot overflow. */
  public static long clampDurationMs(long durationMs) {
    return Math.clamp(durationMs, 0, MAX_DURATION_MS);
  }

  /** Replaces NUL and unpaired surrogates with U+FFFD. */
  private static String replaceInvalidCharacters(String text) {
    if (text.indexOf(0) < 0 && Strings.isWellFormed(text)) {
      return text;
    }
    int[] codePoints =
        text.codePoints()
            .map(codePoint ->
                (codePoint == 0 || Character.getType(codePoint) == Character.SURROGATE)
                    ? 0xFFFD
                    : codePoint)
            .toArray();
    return new String(codePoints, 0, codePoints.length);
  }
}
