package io.orderflow.report.error;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.RejectionReason;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.ErrorResponseException;

/** An HTTP error with a status and a detail message for the client. */
public final class ApiException extends ErrorResponseException {
  private static final long serialVersionUID = 1;

  public ApiException(HttpStatus status, String detail) {
    super(status, ProblemDetail.forStatusAndDetail(status, detail), null);
  }

  public static ApiException badRequest(String detail) {
    return new ApiException(HttpStatus.BAD_REQUEST, detail);
  }

  public static ApiException notFound(String detail) {
    return new ApiException(HttpStatus.NOT_FOUND, detail);
  }

  /**
   * Runs {@code action} and converts an {@link IllegalArgumentException} to a 400 error with the
   * same message.
   */
  public static <T> T translateIllegalArgument(Supplier<T> action) {
    try {
      return action.get();
    } catch (IllegalArgumentException e) {
      throw badRequest(requireNonNullElse(e.getMessage(), "The parameters are not valid."));
    }
  }

  /** Converts the rejection of an event to an error with the matching HTTP status. */
  public static ApiException fromRejection(
      RejectionReason reason, @Nullable String orderId, @Nullable String eventId) {
    var exception = new ApiException(toHttpStatus(reason.code()), reason.message());
    exception.getBody().setProperty("code", reason.code().getWireName());
    if (orderId != null) {
      exception.getBody().setProperty("orderId", orderId);
    }
    if (eventId != null) {
      exception.getBody().setProperty("eventId", eventId);
    }
    return exception;
  }

  public String getDetail() {
    return requireNonNull(getBody().getDetail());
  }

  private static HttpStatus toHttpStatus(RejectionCode code) {
    return switch (code) {
      case MALFORMED, UNKNOWN_TYPE -> HttpStatus.BAD_REQUEST;
      case NOT_ALLOWED -> HttpStatus.FORBIDDEN;
      case UNKNOWN_ORDER -> HttpStatus.NOT_FOUND;
      case DUPLICATE_ORDER, DUPLICATE_EVENT, ORDER_ID_IN_USE, STALE_JOB, WRONG_STATE ->
          HttpStatus.CONFLICT;
      case INTERNAL_ERROR -> HttpStatus.INTERNAL_SERVER_ERROR;
      case TOO_LARGE -> HttpStatus.CONTENT_TOO_LARGE;
      case UNKNOWN_WORKFLOW, INVALID_VARIABLES -> HttpStatus.UNPROCESSABLE_CONTENT;
    };
  }
}
