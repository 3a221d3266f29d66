package io.orderflow.platform.settings;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.platform.topic.TopicException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/**
 * Aborts service startup. Only its message is logged, without a stack trace, even if it is wrapped
 * in other exceptions.
 */
public final class StartupException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public StartupException(String message) {
    super(message);
  }

  public StartupException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Returns the cause of a startup {@code failure} as one message. */
  public static String describeFailure(Throwable failure) {
    return requireNonNullElse(findKnownReason(failure), getRootCauseMessage(failure));
  }

  private static @Nullable String findKnownReason(Throwable failure) {
    String reason = null;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof StartupException || cause instanceof TopicException) {
        return cause.getMessage();
      }
      if (cause instanceof BindException bindException) {
        reason =
            "The setting %s is wrong: %s"
                .formatted(bindException.getName(), getRootCauseMessage(bindException));
      }
    }
    return reason;
  }

  private static String getRootCauseMessage(Throwable failure) {
    Throwable rootCause = NestedExceptionUtils.getMostSpecificCause(failure);
    return requireNonNullElse(rootCause.getMessage(), rootCause.toString());
  }

  /** Makes Spring Boot log the reason instead of the stack trace. */
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static final class Analyzer implements FailureAnalyzer {
    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
      String reason = findKnownReason(failure);
      return reason == null ? null : new FailureAnalysis(reason, null, failure);
    }
  }
}
