package io.orderflow.engine.state;

/** Thrown for data of a later release. It stops the engine, which would otherwise discard it. */
public final class UnsupportedFormatException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  UnsupportedFormatException(int format, int supportedFormat) {
    super(
        ("The engine's state has format %d, but this release reads formats up to %d."
                + " Run the release that wrote it, or a later one.")
            .formatted(format, supportedFormat));
  }
}
