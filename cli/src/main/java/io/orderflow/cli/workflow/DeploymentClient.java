package io.orderflow.cli.workflow;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.engine.deployment.WorkflowDeployer;
import io.orderflow.engine.deployment.WorkflowRepository;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.loader.WorkflowDefinition;
import io.orderflow.platform.topic.TopicCreator;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;

/** Holds the Kafka clients that deploy and retire workflows. */
final class DeploymentClient implements AutoCloseable {
  private static final int TIMEOUT_MS = 15_000;

  private final KafkaClientConfig kafkaConfig;
  private final Admin admin;
  private final Producer<String, byte[]> producer;

  DeploymentClient(KafkaClientConfig kafkaConfig) {
    this.kafkaConfig = kafkaConfig;
    var adminConfig = new HashMap<>(kafkaConfig.producerProperties());
    adminConfig.putAll(
        Map.of("request.timeout.ms", TIMEOUT_MS, "default.api.timeout.ms", TIMEOUT_MS));
    this.admin = Admin.create(adminConfig);
    this.producer =
        kafkaConfig.createProducer(Map.of("max.request.size", TopicCreator.MAX_MESSAGE_BYTES));
  }

  /** Creates a deployer that gives new job queues {@code partitionCount} partitions. */
  WorkflowDeployer createDeployer(int partitionCount) {
    return new WorkflowDeployer(
        new TopicCreator(admin, kafkaConfig.topics(), partitionCount),
        producer,
        kafkaConfig.topics());
  }

  /** Returns the active version of each deployed workflow. */
  Map<String, String> fetchDeployedVersions() {
    return queryRepository(WorkflowRepository::getCurrentVersions).orElse(Map.of());
  }

  /** Returns the errors that prevent {@code definitions} from replacing the active versions. */
  List<Diagnostic> findUpgradeErrors(List<WorkflowDefinition> definitions) {
    return queryRepository(repository ->
            definitions.stream()
                .flatMap(definition -> repository.findUpgradeErrors(definition).stream())
                .toList())
        .orElse(List.of());
  }

  /** Applies {@code query} to the workflows topic, or returns empty if it does not exist. */
  private <T> Optional<T> queryRepository(Function<WorkflowRepository, T> query) {
    if (findPartitionCount(kafkaConfig.topics().getWorkflowsTopic()).isEmpty()) {
      return Optional.empty();
    }
    try (var repository =
        new WorkflowRepository(kafkaConfig::createConsumer, kafkaConfig.topics())) {
      repository.readLatest();
      return Optional.of(query.apply(repository));
    }
  }

  /** Returns the partition count of {@code topic}, or empty if it does not exist. */
  Optional<Integer> findPartitionCount(String topic) {
    try (var consumer = kafkaConfig.createConsumer(Map.of("default.api.timeout.ms", TIMEOUT_MS))) {
      return Optional.of(consumer.partitionsFor(topic).size()).filter(count -> count > 0);
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
  }
}
