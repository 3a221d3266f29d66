package io.orderflow.cli.dev;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.AppenderBase;
import io.orderflow.cli.terminal.TerminalEscaper;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps the first error of the latest burst of errors, which usually caused the others. */
final class FirstErrorAppender extends AppenderBase<ILoggingEvent> {
  private static final Duration BURST_DURATION = Duration.ofSeconds(10);

  private @Nullable ILoggingEvent firstError;

  @Override
  protected synchronized void append(ILoggingEvent event) {
    if (event.getLevel().isGreaterOrEqual(Level.ERROR)
        && (firstError == null
            || event.getInstant().isAfter(firstError.getInstant().plus(BURST_DURATION)))) {
      firstError = event;
    }
  }

  /** Returns the message of that error with its root cause. */
  synchronized String formatError() {
    if (firstError == null) {
      return "no error was logged";
    }
    IThrowableProxy cause = firstError.getThrowableProxy();
    while (cause != null && cause.getCause() != null) {
      cause = cause.getCause();
    }
    return TerminalEscaper.escapeLines(
        firstError.getFormattedMessage() + (cause == null ? "" : " (" + cause.getMessage() + ")"));
  }
}
