package io.orderflow.engine.partition;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Makes JSON valid Unicode. UTF-8 cannot encode an unpaired surrogate, but a JSON escape can. */
final class SurrogateEscapes {
  private static final int ESCAPE_LENGTH = 6;
  private static final byte[] REPLACEMENT_DIGITS = {'F', 'F', 'F', 'D'};

  private SurrogateEscapes() {}

  /**
   * Replaces each escape of an unpaired surrogate with that of U+FFFD.
   *
   * @param json valid JSON in UTF-8, which is not modified
   * @return a corrected copy; null if {@code json} has no unpaired surrogate
   */
  static byte @Nullable [] replaceUnpaired(byte[] json) {
    byte[] corrected = null;
    int index = 0;
    while (index < json.length) {
      if (json[index] != '\\') {
        index++;
        continue;
      }
      char unit = readEscape(json, index);
      if (Character.isSurrogatePair(unit, readEscape(json, index + ESCAPE_LENGTH))) {
        index += 2 * ESCAPE_LENGTH;
        continue;
      }
      if (Character.isSurrogate(unit)) {
        corrected = corrected == null ? json.clone() : corrected;
        System.arraycopy(REPLACEMENT_DIGITS, 0, corrected, index + 2, REPLACEMENT_DIGITS.length);
      }
      index += 2;
    }
    return corrected;
  }

  /** Returns the code unit of the hexadecimal escape at {@code index}; 0 if there is none. */
  private static char readEscape(byte[] json, int index) {
    if (index + ESCAPE_LENGTH > json.length || json[index] != '\\' || json[index + 1] != 'u') {
      return 0;
    }
    return (char) HexFormat.fromHexDigits(new String(json, index + 2, 4, US_ASCII));
  }
}
