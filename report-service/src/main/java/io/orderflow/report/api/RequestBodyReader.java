package io.orderflow.report.api;

import io.orderflow.common.message.RejectionCode;
import io.orderflow.report.error.ApiException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;

/** Reads request bodies of up to {@code MAX_BYTES}, the largest event that Kafka accepts. */
final class RequestBodyReader {
  static final int MAX_BYTES = 1024 * 1024;

  private RequestBodyReader() {}

  static byte[] readBody(HttpServletRequest request) throws IOException {
    byte[] body = request.getInputStream().readNBytes(MAX_BYTES + 1);
    if (body.length > MAX_BYTES) {
      throw ApiException.fromRejection(
          RejectionCode.TOO_LARGE.withMessage("The body is larger than the limit of 1 MiB."),
          null,
          null);
    }
    return body;
  }
}
