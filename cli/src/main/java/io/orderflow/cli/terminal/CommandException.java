package io.orderflow.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Ends a command with exit code 1 and prints its message without a stack trace. */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CommandException(String message) {
    super(message);
  }

  public CommandException(String message, Throwable cause) {
    super(message, cause);
  }

  /**
   * Creates an exception for a failed {@code action}, such as "Cannot read a.json: there is no such
   * file."
   */
  public static CommandException fromIoFailure(String action, IOException cause) {
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "there is no such file";
          case AccessDeniedException _ -> "permission denied";
          case FileAlreadyExistsException _ -> "a file with that name already exists";
          default -> cause.getMessage();
        };
    return new CommandException("Cannot " + action + ": " + reason + ".", cause);
  }

  public static String getRootCauseMessage(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null
        ? requireNonNullElse(failure.getMessage(), failure.toString())
        : getRootCauseMessage(cause);
  }
}
