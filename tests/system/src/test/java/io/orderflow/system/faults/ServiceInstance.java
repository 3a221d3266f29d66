package io.orderflow.system.faults;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;

/** One process of a service. */
record ServiceInstance(Service service, JvmProcess process, int port, Path stateDirectory) {
  private static final HttpClient HTTP_CLIENT = HttpClient.newHttpClient();

  boolean isReady() throws InterruptedException {
    process.requireAlive();
    var probe =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + port + "/actuator/health/readiness"))
            .timeout(Duration.ofSeconds(10));
    try {
      return HTTP_CLIENT.send(probe.build(), HttpResponse.BodyHandlers.discarding()).statusCode()
          == 200;
    } catch (IOException _) {
      return false;
    }
  }
}
