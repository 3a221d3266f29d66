package io.orderflow.cli.terminal;

import java.util.Locale;

/** The values of the {@code --format} option. */
public enum OutputFormat {
  TEXT,
  JSON,
  CSV;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
