package io.orderflow.platform.settings;

import java.time.LocalTime;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.core.convert.converter.Converter;

/**
 * Converts a base-60 integer back to a time of day. Spring's YAML parser reads an unquoted {@code
 * 22:30} as 1350.
 */
@ConfigurationPropertiesBinding
public final class SexagesimalTimeConverter implements Converter<Integer, LocalTime> {
  private static final int BASE = 60;
  private static final int MINUTES_PER_DAY = 24 * BASE;

  @Override
  public LocalTime convert(Integer number) {
    if (number < BASE || number >= MINUTES_PER_DAY * BASE) {
      throw new IllegalArgumentException("write a time of day, such as \"06:00\".");
    }
    return LocalTime.ofSecondOfDay(number < MINUTES_PER_DAY ? number * BASE : number);
  }
}
