package io.orderflow.platform.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.common.http.ProblemResponse;
import io.orderflow.common.message.Json;
import java.io.IOException;
import java.io.Writer;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/** Writes an RFC 9457 problem for each error that has no body, in place of Tomcat's HTML page. */
public final class ProblemReportValve extends ErrorReportValve {
  @Override
  protected void report(Request request, Response response, @Nullable Throwable failure) {
    HttpStatus status = HttpStatus.resolve(response.getStatus());
    if (status == null
        || !status.isError()
        || response.getContentWritten() > 0
        || !response.setErrorReported()) {
      return;
    }
    String detail = describeError(status, response.getMessage(), failure);
    var problem =
        new ProblemResponse(
            null, status.getReasonPhrase(), status.value(), detail, null, null, null, null);
    try {
      response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
      response.setCharacterEncoding(UTF_8);
      Writer writer = response.getReporter();
      if (writer != null) {
        writer.write(Json.MAPPER.writeValueAsString(problem));
        response.finishResponse();
      }
    } catch (IOException | IllegalStateException e) {
      getContainer().getLogger().debug("Cannot send the error response.", e);
    }
  }

  /** Returns the cause of a client error. That of a server error is for the log only. */
  private static String describeError(
      HttpStatus status, @Nullable String message, @Nullable Throwable failure) {
    if (status == HttpStatus.INTERNAL_SERVER_ERROR) {
      return "The service failed. Its log has the cause.";
    }
    if (status == HttpStatus.REQUEST_TIMEOUT) {
      return "The request body did not arrive within server.tomcat.connection-timeout.";
    }
    if (message != null && !message.isBlank()) {
      return message;
    }
    // Tomcat's parser names the invalid part of a request in an IllegalArgumentException.
    if (failure instanceof IllegalArgumentException && failure.getMessage() != null) {
      return failure.getMessage();
    }
    return status == HttpStatus.BAD_REQUEST
        ? "The path, a header or the body is malformed. A path must not contain '//', ';', '\\' or an encoded '/', '.' or '%'."
        : status.getReasonPhrase() + ".";
  }
}
