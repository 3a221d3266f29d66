package io.orderflow.platform.http;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.InputBuffer;
import org.apache.tomcat.util.net.ApplicationBufferHandler;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;

/**
 * Limits the total time of each request body, and the memory of all bodies in progress. Tomcat's
 * own timeout applies to each read, so one byte at a time would never reach it. With virtual
 * threads, no thread pool limits how many bodies are in memory.
 */
final class RequestBodyValve extends ValveBase {
  /** The bytes of each body that are not counted, so that a small request never waits. */
  private static final int EXEMPT_BYTES = 16 * 1024;

  private static final int MAX_TOTAL_BYTES = 64 * 1024 * 1024;

  private final Duration timeout;
  private final Semaphore availableBytes = new Semaphore(MAX_TOTAL_BYTES);

  /** A {@code timeout} that is not positive means none, as it does for Tomcat. */
  RequestBodyValve(Duration timeout) {
    super(true);
    this.timeout = timeout.isPositive() ? timeout : Duration.ofDays(365);
  }

  @Override
  public void invoke(Request request, Response response) throws IOException, ServletException {
    org.apache.coyote.Request coyoteRequest = request.getCoyoteRequest();
    InputBuffer source = coyoteRequest.getInputBuffer();
    var body = new LimitedBody(source);
    coyoteRequest.setInputBuffer(body);
    try {
      if (body.tryReserve(getPreallocatedBytes(request))) {
        getNext().invoke(request, response);
      } else {
        response.sendError(
            HttpServletResponse.SC_SERVICE_UNAVAILABLE,
            "Too many large request bodies are in progress. Send the request again.");
      }
    } finally {
      coyoteRequest.setInputBuffer(source);
      availableBytes.release(body.reservedBytes);
    }
  }

  /** Returns the declared length of a form, which Tomcat allocates before it reads the form. */
  private static long getPreallocatedBytes(Request request) {
    String type = request.getContentType();
    long length = request.getContentLengthLong();
    return StringUtils.startsWithIgnoreCase(type, MediaType.APPLICATION_FORM_URLENCODED_VALUE)
            && length <= request.getConnector().getMaxPostSize()
        ? length
        : 0;
  }

  /** Throws {@link SocketTimeoutException} after the deadline, which Tomcat answers with 408. */
  private final class LimitedBody implements InputBuffer {
    private final InputBuffer source;
    private final long deadlineNanos = System.nanoTime() + timeout.toNanos();
    private long readBytes;
    private int reservedBytes;

    LimitedBody(InputBuffer source) {
      this.source = source;
    }

    @Override
    public int doRead(ApplicationBufferHandler handler) throws IOException {
      int byteCount = source.doRead(handler);
      if (byteCount > 0) {
        readBytes += byteCount;
        if (getRemainingNanos() < 0 || !tryReserve(readBytes)) {
          throw new SocketTimeoutException(
              "Timed out after %s reading the request body: readBytes=%d."
                  .formatted(timeout, readBytes));
        }
      }
      return byteCount;
    }

    @Override
    public int available() {
      return source.available();
    }

    /** Reserves memory for a body of {@code bodyBytes}; false if none is free by the deadline. */
    boolean tryReserve(long bodyBytes) throws InterruptedIOException {
      int missingBytes = Math.clamp(bodyBytes - EXEMPT_BYTES - reservedBytes, 0, Integer.MAX_VALUE);
      try {
        if (missingBytes > 0
            && !availableBytes.tryAcquire(
                missingBytes, getRemainingNanos(), TimeUnit.NANOSECONDS)) {
          return false;
        }
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("Interrupted while reading the request body.");
      }
      reservedBytes += missingBytes;
      return true;
    }

    private long getRemainingNanos() {
      return deadlineNanos - System.nanoTime();
    }
  }
}
