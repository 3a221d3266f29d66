package io.orderflow.platform.topic;

import org.jspecify.annotations.Nullable;

/**
 * Thrown if a topic cannot be created or has an invalid configuration. The message is user-facing.
 */
public final class TopicException extends RuntimeException {
  private static final long serialVersionUID = 1;

  TopicException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
