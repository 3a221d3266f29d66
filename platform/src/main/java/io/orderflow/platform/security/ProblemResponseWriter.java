package io.orderflow.platform.security;

import io.orderflow.common.http.ProblemResponse;
import io.orderflow.common.message.Json;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/** Writes RFC 9457 problem details for servlet filters, which run outside Spring MVC. */
final class ProblemResponseWriter {

  private ProblemResponseWriter() {}

  static void sendThrottled(HttpServletResponse response, LoginThrottledException throttled)
      throws IOException {
    long seconds = throttled.getRetryAfterSeconds();
    response.setHeader(HttpHeaders.RETRY_AFTER, String.valueOf(seconds));
    writeProblem(
        response,
        HttpStatus.TOO_MANY_REQUESTS,
        throttled.getMessage() + " Try again in " + seconds + " s.");
  }

  static void writeProblem(HttpServletResponse response, HttpStatus status, String detail)
      throws IOException {
    response.setStatus(status.value());
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    response
        .getOutputStream()
        .write(
            Json.serialize(
                new ProblemResponse(
                    null,
                    status.getReasonPhrase(),
                    status.value(),
                    detail,
                    null,
                    null,
                    null,
                    null)));
  }
}
