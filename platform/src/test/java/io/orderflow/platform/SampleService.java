package io.orderflow.platform;

import io.orderflow.platform.security.CurrentUser;
import io.orderflow.platform.security.PathAccessRules;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * A running service with only the platform configuration and an endpoint that returns the current
 * user.
 */
record SampleService(ConfigurableApplicationContext context) implements AutoCloseable {
  private static final HttpClient HTTP_CLIENT = HttpClient.newHttpClient();

  @Configuration(proxyBeanMethods = false)
  @Import(PlatformConfiguration.class)
  @RestController
  static class Application {
    @Bean
    PathAccessRules pathAccessRules() {
      return new PathAccessRules(List.of(), List.of("/tasks/**"));
    }

    @RequestMapping("/body-length")
    int getBodyLength(InputStream body) throws IOException {
      return body.readAllBytes().length;
    }

    @RequestMapping("/failure")
    void throwFailure() {
      throw new IllegalStateException("An internal detail.");
    }

    @RequestMapping({"/me", "/tasks/me"})
    String describeCurrentUser() {
      return CurrentUser.getCurrent().name()
          + " "
          + new TreeSet<>(CurrentUser.getCurrent().roles());
    }
  }

  static SampleService start(String... settings) {
    Stream<String> args =
        Stream.concat(
            Stream.of("spring.kafka.bootstrap-servers=" + TestServers.getBootstrapServers()),
            Stream.of(settings));
    return new SampleService(
        ServiceLauncher.startService(
            Application.class,
            "sample",
            args.map(setting -> "--" + setting).toArray(String[]::new)));
  }

  int getPort() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  HttpResponse<String> sendGet(String path, String... headers) throws Exception {
    return sendRequest(HttpRequest.newBuilder(), path, headers);
  }

  HttpResponse<String> sendPost(String path, String formBody, String... headers) throws Exception {
    return sendRequest(
        HttpRequest.newBuilder()
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(formBody)),
        path,
        headers);
  }

  private HttpResponse<String> sendRequest(
      HttpRequest.Builder request, String path, String... headers) throws Exception {
    if (headers.length > 0) {
      request.headers(headers);
    }
    request.uri(URI.create("http://127.0.0.1:" + getPort() + path));
    return HTTP_CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  @Override
  public void close() {
    context.close();
  }
}
