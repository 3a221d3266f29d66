package io.orderflow.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.client.JobContext;
import io.orderflow.client.JobFailedException;
import io.orderflow.client.OrderflowClient;
import io.orderflow.common.message.JobRequest;
import io.orderflow.testsupport.TestJobQueue;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;

class StarterTest {
  record Charge(int cents) {}

  record Receipt(String receipt) {}

  @EnableAutoConfiguration
  static class Payments {
    @JobWorker(value = "charge", concurrency = 2)
    Receipt charge(JobContext job, Charge charge) {
      job.appendLog("charging");
      if (charge.cents() > 100) {
        throw JobFailedException.nonRetryable("declined", "The limit is 100 cents.");
      }
      return new Receipt("R-" + charge.cents());
    }

    @JobWorker(value = "${refund-job}", queue = "charge")
    void refund(JobRequest request) throws IOException {
      throw new IOException("No connection for " + request.orderId());
    }
  }

  static class TwoInputs {
    @JobWorker("charge")
    void charge(Charge charge, Receipt receipt) {}
  }

  static class TextResult {
    @JobWorker("charge")
    String charge() {
      return "R-1";
    }
  }

  static class FutureResult {
    @JobWorker("charge")
    CompletableFuture<Receipt> charge() {
      return new CompletableFuture<>();
    }
  }

  static class DuplicateJob {
    @JobWorker("charge")
    void charge() {}

    @JobWorker("charge")
    void chargeAgain() {}
  }

  static class InvalidQueue {
    @JobWorker("charge card")
    void charge() {}
  }

  @Test
  void annotatedMethodsHandleJobsWithHealthAndMetrics() throws Exception {
    try (var queue = new TestJobQueue(TestServers.getBootstrapServers(), "charge", 1);
        var context =
            new SpringApplicationBuilder(Payments.class)
                .run(
                    "--spring.kafka.bootstrap-servers=" + TestServers.getBootstrapServers(),
                    "--orderflow.topic-prefix=" + queue.getKafkaConfig().topics().prefix(),
                    "--logging.level.root=warn",
                    "--refund-job=refund")) {
      queue.requestJob("paid", "charge", "{\"cents\": 5}", null);
      queue.requestJob("declined", "charge", "{\"cents\": 500}", null);
      queue.requestJob("invalid", "charge", "{\"cents\": \"five\"}", null);
      queue.requestJob("refunded", "refund", "{}", null);
      queue.requestJob("unknown", "ship", "{}", null);

      Map<String, JsonNode> results =
          await().atMost(Duration.ofMinutes(2)).until(queue::readResults, it -> it.size() == 5);

      assertThat(results.get("paid").toString()).contains("{\"receipt\":\"R-5\"}", "charging");
      assertThat(results.get("declined").toString()).contains("\"code\":\"declined\"");
      assertThat(results.get("invalid").toString()).contains("invalid-input", "'cents'");
      assertThat(results.get("refunded").toString())
          .contains("worker-error", "IOException: No connection for refunded");
      assertThat(results.get("unknown").toString()).contains("unknown-job", "charge, refund");
      Health health = context.getBean("orderflowHealthIndicator", HealthIndicator.class).health();
      assertThat(health.getStatus()).isEqualTo(Status.UP);
      assertThat(health.getDetails()).containsOnlyKeys("charge");
      assertThat(
              context
                  .getBean(MeterRegistry.class)
                  .get("orderflow.job")
                  .tags("job", "charge", "outcome", "completed")
                  .timer()
                  .count())
          .isEqualTo(1);
      assertThat(context.getBean(OrderflowClient.class)).isNotNull();
    }
  }

  static Stream<Arguments> listInvalidBeans() {
    return Stream.of(
        Arguments.of(TwoInputs.class, "TwoInputs.charge must take its input as one record"),
        Arguments.of(TextResult.class, "but returns String"),
        Arguments.of(FutureResult.class, "but returns CompletableFuture"),
        Arguments.of(DuplicateJob.class, "both handle the job 'charge'"),
        Arguments.of(InvalidQueue.class, "but is 'charge card'"));
  }

  @ParameterizedTest
  @MethodSource("listInvalidBeans")
  void invalidMethodFailsTheStartup(Class<?> beanClass, String expectedMessage) {
    try (var context = new AnnotationConfigApplicationContext()) {
      context
          .getEnvironment()
          .getPropertySources()
          .addFirst(new MapPropertySource("test", Map.of("orderflow.worker.enabled", false)));
      context.register(beanClass, KafkaAutoConfiguration.class, OrderflowAutoConfiguration.class);

      assertThatThrownBy(context::refresh).rootCause().hasMessageContaining(expectedMessage);
    }
  }

  @Test
  void settingsHaveConfigurationMetadata() throws IOException {
    assertThat(
            new ClassPathResource("META-INF/spring-configuration-metadata.json")
                .getContentAsString(UTF_8))
        .contains("orderflow.worker.grace-period", "How long running jobs may take");
  }
}
