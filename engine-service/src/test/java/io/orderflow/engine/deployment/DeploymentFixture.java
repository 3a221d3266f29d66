package io.orderflow.engine.deployment;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.loader.WorkflowDefinition;
import io.orderflow.engine.workflow.yaml.YamlReader;
import io.orderflow.platform.topic.TopicCreator;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A deployer and a workflow repository on a real broker, with a unique topic prefix. */
final class DeploymentFixture implements AutoCloseable {
  final TopicNames topics = new TopicNames(TestServers.createTopicPrefix());
  final Admin admin;
  final Producer<String, byte[]> producer;
  final WorkflowDeployer deployer;
  final WorkflowRepository repository;

  private final Map<String, Object> connectionProperties;

  DeploymentFixture(String bootstrapServers) {
    connectionProperties = Map.of("bootstrap.servers", bootstrapServers);
    admin = Admin.create(connectionProperties);
    producer =
        new KafkaProducer<>(
            connectionProperties, new StringSerializer(), new ByteArraySerializer());
    var topicCreator = new TopicCreator(admin, topics, 1);
    topicCreator.createCompactedTopic(topics.getWorkflowsTopic());
    deployer = new WorkflowDeployer(topicCreator, producer, topics);
    repository = createRepository();
  }

  WorkflowRepository createRepository() {
    return new WorkflowRepository(
        settings -> {
          var config = new HashMap<>(settings);
          config.putAll(connectionProperties);
          return new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer());
        },
        topics);
  }

  /**
   * Returns the id of the first step in the current version of workflow {@code name}, or {@code
   * none}.
   */
  String getFirstStepId(String name) {
    repository.readLatest();
    return repository
        .findCurrentVersion(name)
        .map(workflow -> workflow.root().action().children().get(0).id())
        .orElse("none");
  }

  static String createJobsYaml(String... jobNames) {
    return Stream.of(jobNames)
        .map(name -> "- job: " + name + "\n")
        .collect(Collectors.joining("", "steps:\n", ""));
  }

  static WorkflowDefinition createDefinition(String name, String yaml) {
    var source = new WorkflowSource(name, name + ".workflow.yaml", yaml);
    return new WorkflowDefinition(source, YamlReader.readWorkflow(source).orElseThrow());
  }

  static void writeFile(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  @Override
  public void close() {
    repository.close();
    producer.close();
    admin.close();
  }
}
