package io.orderflow.platform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.embedded.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Slow and malformed requests. */
class WebServerTest {
  private static final int MANAGEMENT_PORT = Ports.findFreePort();

  private static SampleService service;

  private final List<Socket> sockets = new ArrayList<>();

  @BeforeAll
  static void startService() {
    service =
        SampleService.start(
            "server.tomcat.connection-timeout=2s",
            "management.server.address=127.0.0.1",
            "management.server.port=" + MANAGEMENT_PORT);
  }

  @AfterAll
  static void stopService() {
    service.close();
  }

  @AfterEach
  void closeSockets() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Test
  @Timeout(25)
  void slowBodiesDoNotBlockOtherRequests() throws Exception {
    try (var defaults = SampleService.start()) {
      for (int i = 0; i < 250; i++) {
        startPost(defaults.getPort(), 1_000_000);
      }

      assertThat(defaults.sendGet("/actuator/health/liveness").statusCode()).isEqualTo(200);
      assertThat(defaults.sendPost("/body-length", "a".repeat(100_000)).statusCode())
          .isEqualTo(200);
      closeSockets();
    }
  }

  @Test
  void bodyThatArrivesByteByByteTimesOut() throws Exception {
    Socket socket = startPost(service.getPort(), 1000);
    for (int i = 0; i < 100 && socket.getInputStream().available() == 0; i++) {
      socket.getOutputStream().write(' ');
      Thread.sleep(100);
    }

    assertThat(socket.getInputStream().available()).isPositive();
    assertProblem(readResponse(socket), 408, "did not arrive within");
  }

  @Test
  void memoryOfFinishedBodiesIsReleased() throws Exception {
    String form = "a=" + "b".repeat(2_000_000);
    for (int i = 0; i < 40; i++) {
      assertThat(service.sendPost("/me", form).statusCode()).isEqualTo(200);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          GET /api/orders/%ZZ HTTP/1.1  => 400 => Invalid URI
          GET /api/orders/a%2Fb HTTP/1.1 => 400 => Invalid URI
          GET /api/orders/a|b HTTP/1.1  => 400 => Invalid character
          GET /api/orders/a;b HTTP/1.1  => 400 => A path must not contain
          GET /../me HTTP/1.1           => 400 => Invalid URI
          TRACE /me HTTP/1.1            => 405 => TRACE
          GET /me HTTP/3.0              => 505 => not supported
          GET /failure HTTP/1.1         => 500 => Its log has the cause
          """)
  void containerErrorHasProblemBody(String requestLine, int status, String detail)
      throws IOException {
    String response = sendRequest(service.getPort(), requestLine);
    assertProblem(response, status, detail);
    assertThat(response).doesNotContain("internal detail");
  }

  @Test
  void oversizedHeaderHasProblemBody() throws IOException {
    String request = "GET /me HTTP/1.1\r\nCookie: " + "a".repeat(9000);
    assertProblem(sendRequest(service.getPort(), request), 400, "too large");
  }

  @Test
  void managementPortErrorHasProblemBody() throws IOException {
    assertProblem(sendRequest(MANAGEMENT_PORT, "GET /%ZZ HTTP/1.1"), 400, "Invalid URI");
  }

  private static void assertProblem(String response, int status, String detail) {
    assertThat(response)
        .startsWith("HTTP/1.1 " + status)
        .contains("Content-Type: application/problem+json", "\"status\":" + status)
        .containsIgnoringCase(detail);
  }

  private Socket startPost(int port, int contentLength) throws IOException {
    return sendHead(
        port,
        "POST /body-length HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: %d"
            .formatted(contentLength));
  }

  private String sendRequest(int port, String head) throws IOException {
    return readResponse(sendHead(port, head));
  }

  private Socket sendHead(int port, String head) throws IOException {
    var socket = new Socket(InetAddress.getLoopbackAddress(), port);
    sockets.add(socket);
    socket.setSoTimeout(20_000);
    socket
        .getOutputStream()
        .write((head + "\r\nHost: localhost\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
    return socket;
  }

  /** Reads up to the end of the JSON body, since the server may then reset the connection. */
  private static String readResponse(Socket socket) throws IOException {
    var response = new StringBuilder();
    for (int next = 0; next != '}' && next != -1; ) {
      next = socket.getInputStream().read();
      response.append((char) next);
    }
    return response.toString();
  }
}
