package io.orderflow.cli.dev;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.report.ReportService;
import io.orderflow.testsupport.TestServers;
import java.time.Duration;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.registry.HealthContributorRegistry;

class ReadinessTest {
  private final TestServers.Database database = TestServers.createDatabase();

  @Test
  @Timeout(120)
  void failingComponentIsReportedWhileWaitingAndOnFailure() {
    try (var service =
        ReportService.start(
            "--server.port=0",
            "--spring.kafka.bootstrap-servers=" + TestServers.getBootstrapServers(),
            "--orderflow.topic-prefix=" + TestServers.createTopicPrefix(),
            "--spring.datasource.url=" + database.url(),
            "--spring.datasource.username=" + database.user(),
            "--spring.datasource.password=" + database.password())) {
      var health = service.getBean(HealthEndpoint.class);
      var reasons = new ArrayList<String>();
      var registry = service.getBean(HealthContributorRegistry.class);
      registry.registerContributor(
          "sample",
          (HealthIndicator) () -> Health.down().withDetail("problem", "No space left").build());

      ReadinessProbe.awaitReady(
          "report",
          health,
          () -> false,
          Duration.ZERO,
          reason -> {
            reasons.add(reason);
            registry.unregisterContributor("sample");
          });
      assertThat(reasons.getFirst())
          .contains("Waiting for the report service", "sample is DOWN", "problem: No space left");

      AvailabilityChangeEvent.publish(service, LivenessState.BROKEN);
      assertThatThrownBy(() ->
              ReadinessProbe.awaitReady("report", health, () -> false, Duration.ZERO, _ -> {}))
          .hasMessageContainingAll("did not become ready", "livenessState is DOWN");
    }
  }
}
