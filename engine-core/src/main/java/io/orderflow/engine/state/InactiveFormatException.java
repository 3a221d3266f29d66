package io.orderflow.engine.state;

/** Thrown when a value needs a format that not every partition's release reads yet. */
public final class InactiveFormatException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  InactiveFormatException(String name) {
    super(
        "'" + name + "' cannot be stored until every engine instance has been upgraded.",
        null,
        false,
        false);
  }
}
