package io.orderflow.engine.variables;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.RejectionReason;
import org.jspecify.annotations.Nullable;

/** Thrown when a step cannot continue. It fails only that step. */
public final class StepFailedException extends RuntimeException {
  static final String EXPRESSION = "expression";
  public static final String TOO_LARGE = "too-large";
  public static final String INVALID_VARIABLES = "invalid-variables";

  private static final long serialVersionUID = 1L;

  private final String code;

  public StepFailedException(String code, String message) {
    super(message, null, false, false);
    this.code = code;
  }

  Failure toFailure() {
    return Failure.of(code, String.valueOf(getMessage()));
  }

  /**
   * Converts {@code failure} to a rejection reason, for errors that reject an event instead of
   * failing a step.
   */
  public static RejectionReason toRejectionReason(Failure failure) {
    return (failure.code().equals(TOO_LARGE)
            ? RejectionCode.TOO_LARGE
            : RejectionCode.INVALID_VARIABLES)
        .withMessage(failure.message());
  }

  /** Runs {@code work} and returns its failure, or null if it succeeded. */
  public static @Nullable Failure catchFailure(Runnable work) {
    try {
      work.run();
      return null;
    } catch (StepFailedException e) {
      return e.toFailure();
    }
  }
}
