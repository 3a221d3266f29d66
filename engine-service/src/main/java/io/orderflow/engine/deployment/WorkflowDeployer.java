package io.orderflow.engine.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.loader.WorkflowDefinition;
import io.orderflow.platform.topic.TopicCreator;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Publishes workflows. Its methods are idempotent and return after Kafka has acknowledged all
 * records. They throw {@code TopicException} or {@link KafkaException} if Kafka rejects a request
 * or is unavailable.
 */
public final class WorkflowDeployer {
  private final TopicCreator topicCreator;
  private final Producer<String, byte[]> producer;
  private final TopicNames topics;

  /** The caller closes the producer, which must allow {@link TopicCreator#MAX_MESSAGE_BYTES}. */
  public WorkflowDeployer(
      TopicCreator topicCreator, Producer<String, byte[]> producer, TopicNames topics) {
    this.topicCreator = topicCreator;
    this.producer = producer;
    this.topics = topics;
  }

  /** Publishes {@code definitions} and makes them the current versions, which new orders use. */
  public void publishDefinitions(List<WorkflowDefinition> definitions) {
    if (definitions.isEmpty()) {
      return;
    }
    topicCreator.createCompactedTopic(topics.getWorkflowsTopic());
    topicCreator.createTopics(
        definitions.stream()
            .flatMap(WorkflowDefinition::getJobQueues)
            .map(topics::getJobsTopic)
            .toList());
    sendAndAwait(
        definitions.stream()
            .flatMap(definition ->
                Stream.of(
                    createRecord(
                        WorkflowTopicKeys.formatDefinitionKey(
                            definition.getName(), definition.getVersion()),
                        Json.serialize(StoredDefinition.of(definition))),
                    createRecord(
                        WorkflowTopicKeys.formatOutlineKey(
                            definition.getName(), definition.getVersion()),
                        Json.serialize(WorkflowOutlineFactory.of(definition.workflow()))))));
    sendAndAwait(
        definitions.stream()
            .map(definition ->
                createRecord(
                    WorkflowTopicKeys.CURRENT_VERSION_PREFIX + definition.getName(),
                    definition.getVersion().getBytes(UTF_8))));
  }

  /**
   * Retires the workflows in {@code names}: new orders are rejected and schedules stop. Running
   * orders continue.
   */
  public void retireWorkflows(Collection<String> names) {
    sendAndAwait(
        names.stream()
            .map(name -> createRecord(WorkflowTopicKeys.CURRENT_VERSION_PREFIX + name, null)));
  }

  void writeDeploymentRecords(String directory, List<WorkflowDefinition> definitions) {
    sendAndAwait(
        definitions.stream()
            .map(definition ->
                createRecord(
                    WorkflowTopicKeys.DIRECTORY_DEPLOYMENT_PREFIX + definition.getName(),
                    Json.serialize(
                        new DirectoryDeploymentRecord(directory, definition.getVersion())))));
  }

  void deleteDeploymentRecords(Collection<String> names) {
    sendAndAwait(
        names.stream()
            .map(name -> createRecord(WorkflowTopicKeys.DIRECTORY_DEPLOYMENT_PREFIX + name, null)));
  }

  private ProducerRecord<String, byte[]> createRecord(String key, byte @Nullable [] value) {
    return new ProducerRecord<>(topics.getWorkflowsTopic(), 0, key, value);
  }

  private void sendAndAwait(Stream<ProducerRecord<String, byte[]>> records) {
    try {
      for (Future<RecordMetadata> future : records.map(producer::send).toList()) {
        future.get();
      }
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      throw new KafkaException(
          "Cannot write to " + topics.getWorkflowsTopic() + ": " + cause.getMessage(), cause);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
