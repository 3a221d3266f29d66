package io.orderflow.engine.deployment;

import static io.orderflow.engine.deployment.DeploymentFixture.createDefinition;
import static io.orderflow.engine.deployment.DeploymentFixture.createJobsYaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.embedded.EmbeddedKafka;
import io.orderflow.embedded.Ports;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.loader.WorkflowDefinition;
import io.orderflow.platform.topic.TopicCreator;
import io.orderflow.testsupport.TestServers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.ForwardingAdmin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkflowRepositoryTest {
  private static final String DAILY_SCHEDULE = "schedules: [{cron: '@daily', zone: UTC}]\n";

  @AutoClose
  private final DeploymentFixture fixture =
      new DeploymentFixture(TestServers.getBootstrapServers());

  @TempDir private Path directory;

  @Test
  void deploymentIsVisibleImmediatelyAndOldVersionsAreRetained() {
    List<WorkflowDefinition> versions =
        IntStream.range(0, 20)
            .mapToObj(i -> createDefinition("a@b", "steps: [{job: j, id: v" + i + "}]"))
            .toList();
    for (int i = 0; i < versions.size(); i++) {
      fixture.deployer.publishDefinitions(List.of(versions.get(i)));
      assertThat(fixture.getFirstStepId("a@b")).isEqualTo("v" + i);
    }
    fixture.deployer.retireWorkflows(List.of("a@b"));
    assertThat(fixture.getFirstStepId("a@b")).isEqualTo("none");

    try (WorkflowRepository staleRepository = fixture.createRepository()) {
      String oldestVersion = versions.get(0).getVersion();
      assertThat(staleRepository.getVersion("a@b", oldestVersion).version())
          .isEqualTo(oldestVersion);
      assertThatThrownBy(() -> staleRepository.getVersion("a@b", "0"))
          .hasMessageContaining("no readable a@b@0");
    }
  }

  @Test
  void jobTopicsAreCreatedInBoundedBatches() throws Exception {
    var requestSizes = new ArrayList<Integer>();
    try (var admin =
        new ForwardingAdmin(Map.of("bootstrap.servers", TestServers.getBootstrapServers())) {
          @Override
          public CreateTopicsResult createTopics(
              Collection<NewTopic> topics, CreateTopicsOptions options) {
            if (!options.shouldValidateOnly()) {
              requestSizes.add(topics.size());
            }
            return super.createTopics(topics, options);
          }
        }) {
      new WorkflowDeployer(
              new TopicCreator(admin, fixture.topics, 34), fixture.producer, fixture.topics)
          .publishDefinitions(List.of(createDefinition("wide", createJobsYaml("a", "b", "c"))));
    }
    assertThat(requestSizes).containsExactly(2, 1);
    assertThat(fixture.admin.listTopics().names().get())
        .contains(
            fixture.topics.getJobsTopic("a"),
            fixture.topics.getJobsTopic("b"),
            fixture.topics.getJobsTopic("c"));
  }

  @Test
  void tracksScheduledWorkflowsAmongThousandWorkflows() {
    fixture.deployer.publishDefinitions(
        IntStream.range(0, 1000)
            .mapToObj(
                i -> createDefinition("w" + i, (i < 3 ? DAILY_SCHEDULE : "") + createJobsYaml("j")))
            .toList());
    fixture.repository.readLatest();
    assertThat(fixture.repository.getCurrentVersions()).hasSize(1000);
    assertThat(fixture.repository.getScheduledWorkflows())
        .extracting(Workflow::name)
        .containsExactly("w0", "w1", "w2");

    fixture.deployer.publishDefinitions(List.of(createDefinition("w0", createJobsYaml("j"))));
    fixture.deployer.retireWorkflows(List.of("w1"));
    fixture.repository.readLatest();
    assertThat(fixture.repository.getScheduledWorkflows())
        .extracting(Workflow::name)
        .containsExactly("w2");
  }

  @Test
  void unreadableRecordsDoNotAffectOtherWorkflows() throws Exception {
    for (String key :
        List.of("other", "live:x", "definition:x", "definition:x@junk", "current:x")) {
      fixture
          .producer
          .send(
              new ProducerRecord<>(fixture.topics.getWorkflowsTopic(), key, "junk".getBytes(UTF_8)))
          .get();
    }
    fixture.deployer.publishDefinitions(List.of(createDefinition("good", createJobsYaml("j"))));
    assertThat(fixture.getFirstStepId("x")).isEqualTo("none");
    assertThat(fixture.getFirstStepId("good")).isEqualTo("j");
  }

  @Test
  void readRetriesWhileBrokerIsUnavailableUnlessServiceStops() throws Exception {
    try (var broker =
            EmbeddedKafka.createSingleBroker(directory, Ports.findFreePort(), Map.of()).start();
        var isolatedFixture = new DeploymentFixture(broker.getBootstrapServers());
        var stoppingRepository = isolatedFixture.createRepository()) {
      isolatedFixture.repository.readLatest();
      isolatedFixture.deployer.publishDefinitions(
          List.of(createDefinition("a", createJobsYaml("j"))));
      broker.stop();
      var firstStep =
          CompletableFuture.supplyAsync(
              () -> isolatedFixture.getFirstStepId("a"), task -> new Thread(task).start());
      stoppingRepository.disableRetries();
      assertThatThrownBy(stoppingRepository::readLatest).hasMessageContaining("offsets");
      assertThat(firstStep).isNotDone();

      broker.start();
      assertThat(firstStep.get(2, TimeUnit.MINUTES)).isEqualTo("j");
    }
  }
}
