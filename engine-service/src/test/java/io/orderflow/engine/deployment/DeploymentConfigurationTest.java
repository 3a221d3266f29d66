package io.orderflow.engine.deployment;

import static io.orderflow.engine.deployment.DeploymentFixture.createJobsYaml;
import static io.orderflow.engine.deployment.DeploymentFixture.writeFile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.orderflow.platform.kafka.KafkaConfiguration;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

class DeploymentConfigurationTest {
  private final String topicPrefix = TestServers.createTopicPrefix();

  @EnableConfigurationProperties(OrderflowSettings.class)
  @ImportAutoConfiguration(KafkaAutoConfiguration.class)
  @Import({SimpleMeterRegistry.class, KafkaConfiguration.class, DeploymentConfiguration.class})
  static class TestApplication {}

  private ConfigurableApplicationContext startInstance(String liveDirectory) {
    var application = new SpringApplication(TestApplication.class);
    application.setWebApplicationType(WebApplicationType.NONE);
    return application.run(
        "--spring.kafka.bootstrap-servers=" + TestServers.getBootstrapServers(),
        "--orderflow.topic-prefix=" + topicPrefix,
        "--orderflow.partitions=1",
        "--orderflow.engine.live=" + liveDirectory);
  }

  @Test
  void liveDirectoryIsLoadedAtStartupAndChangesReachAllInstances(@TempDir Path liveDirectory)
      throws IOException {
    writeFile(liveDirectory.resolve("first.workflow.yaml"), createJobsYaml("j"));
    writeFile(liveDirectory.resolve("broken.workflow.yaml"), "steps:");
    try (var watchingInstance = startInstance(liveDirectory.toString());
        var otherInstance = startInstance("")) {
      WorkflowRepository repository = otherInstance.getBean(WorkflowRepository.class);
      assertThat(repository.getCurrentVersions()).containsOnlyKeys("first");
      assertThat(
              watchingInstance
                  .getBean(MeterRegistry.class)
                  .get("orderflow.workflows.broken")
                  .gauge()
                  .value())
          .isEqualTo(1);

      writeFile(
          liveDirectory.resolve("second.workflow.yaml"),
          "schedules: [{cron: '@daily', zone: UTC}]\n" + createJobsYaml("j"));
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> repository.getScheduledWorkflows().size() == 1);
    }
    assertThatThrownBy(() -> startInstance(liveDirectory.resolve("absent").toString()))
        .rootCause()
        .hasMessageContaining("is not a directory");
  }
}
