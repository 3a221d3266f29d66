package io.orderflow.report.error;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Strings;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.validation.BindException;
import org.springframework.validation.FieldError;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.NoHandlerFoundException;
import org.springframework.web.servlet.resource.NoResourceFoundException;
import org.springframework.web.util.DisconnectedClientHelper;

/**
 * Converts any exception from a controller to an error response. The cause of an unexpected
 * exception is logged, not returned.
 */
@ControllerAdvice
@Order(-1)
class GlobalExceptionHandler {
  private static final Logger LOG = LoggerFactory.getLogger(GlobalExceptionHandler.class);

  @ExceptionHandler
  @Nullable Object handleException(Exception exception, HttpServletRequest request) {
    if (exception instanceof IOException
        && DisconnectedClientHelper.isClientDisconnectedException(exception)) {
      return null;
    }
    ErrorResponse error = toErrorResponse(exception, request);
    ProblemDetail problem = error.getBody();
    if (acceptsHtml(request)) {
      return new ModelAndView("problem", Map.of("problem", problem), error.getStatusCode());
    }
    return ResponseEntity.status(error.getStatusCode())
        .headers(error.getHeaders())
        .contentType(MediaType.APPLICATION_PROBLEM_JSON)
        .body(problem);
  }

  private static ErrorResponse toErrorResponse(Exception exception, HttpServletRequest request) {
    return switch (exception) {
      case NoResourceFoundException _, NoHandlerFoundException _ ->
          ApiException.notFound(
              "There is nothing at " + Strings.quote(request.getRequestURI()) + ".");
      case BindException bindException when bindException.getFieldError() != null -> {
        FieldError fieldError = requireNonNull(bindException.getFieldError());
        yield createTypeMismatchException(
            fieldError.getField(),
            fieldError.getRejectedValue(),
            bindException.getFieldType(fieldError.getField()));
      }
      case ErrorResponse errorResponse -> errorResponse;
      case MethodArgumentTypeMismatchException mismatch ->
          createTypeMismatchException(
              mismatch.getName(), mismatch.getValue(), mismatch.getParameter().getParameterType());
      default -> toServerError(exception, request);
    };
  }

  private static ErrorResponse toServerError(Exception exception, HttpServletRequest request) {
    if (isDatabaseUnavailable(exception)) {
      LOG.warn(
          "PostgreSQL did not answer for {}: {}", request.getRequestURI(), exception.getMessage());
      return new ApiException(
          HttpStatus.SERVICE_UNAVAILABLE,
          "The report database does not answer. Orders keep running meanwhile.");
    }
    LOG.error("Cannot serve {} {}", request.getMethod(), request.getRequestURI(), exception);
    return new ApiException(
        HttpStatus.INTERNAL_SERVER_ERROR, "The report service failed. Its log has the cause.");
  }

  /**
   * Returns whether a cause is transient, or has the SQLSTATE class 08 (connection lost) or 57
   * (server starting or shutting down).
   */
  private static boolean isDatabaseUnavailable(Exception exception) {
    return Stream.<Throwable>iterate(exception, Objects::nonNull, Throwable::getCause)
        .anyMatch(cause ->
            cause instanceof SQLTransientException
                || (cause instanceof SQLException sqlException
                    && requireNonNullElse(sqlException.getSQLState(), "").matches("(08|57).*")));
  }

  private static ApiException createTypeMismatchException(
      String name, @Nullable Object value, @Nullable Class<?> type) {
    return ApiException.badRequest(
        "The parameter '%s' is %s, but must be %s."
            .formatted(name, Strings.quote(String.valueOf(value)), describeExpectedType(type)));
  }

  private static String describeExpectedType(@Nullable Class<?> type) {
    return switch (type == null ? "" : type.getSimpleName()) {
      case "LocalDate" -> "a date like 2027-01-31";
      case "Instant" -> "an instant like 2027-01-31T08:00:00Z";
      case "int", "Integer" -> "a whole number";
      case "Double" -> "a number";
      case "Duration" -> "a duration like 5s";
      default -> "one of its documented values";
    };
  }

  private static boolean acceptsHtml(HttpServletRequest request) {
    return !request.getServletPath().startsWith("/api/")
        && requireNonNullElse(request.getHeader(HttpHeaders.ACCEPT), "").contains("text/html");
  }
}
