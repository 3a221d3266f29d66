package io.orderflow.report.ingest;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.kafka.KafkaClientFactory;
import io.orderflow.platform.kafka.PollStrategy;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.platform.topic.TopicCreator;
import io.orderflow.report.storage.TransactionRunner;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.event.ListenerContainerIdleEvent;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;

/** Configures the Kafka listener container that runs {@link IngestListener}. */
@Configuration(proxyBeanMethods = false)
class IngestConfiguration {
  @Bean
  IngestMetrics ingestMetrics(MeterRegistry meterRegistry) {
    return new IngestMetrics(meterRegistry);
  }

  @Bean
  @DependsOnDatabaseInitialization
  IngestListener ingestListener(
      TopicNames topics,
      TopicCreator topicCreator,
      TransactionRunner transactionRunner,
      OrderflowSettings settings,
      IngestMetrics metrics) {
    return new IngestListener(
        topics,
        new OffsetTracker(transactionRunner, topicCreator, topics),
        new BatchWriter(transactionRunner, settings.planDay()),
        metrics);
  }

  @Bean
  KafkaMessageListenerContainer<byte[], byte[]> ingest(
      KafkaClientFactory clientFactory, TopicNames topics, IngestListener listener) {
    var properties =
        new ContainerProperties(topics.getTransitionsTopic(), topics.getRejectionsTopic());
    properties.setMessageListener(listener);
    properties.setConsumerRebalanceListener(listener);
    properties.setAckMode(ContainerProperties.AckMode.MANUAL);
    properties.setAssignmentCommitOption(ContainerProperties.AssignmentCommitOption.NEVER);
    properties.setPollTimeout(PollStrategy.MAX_POLL_TIMEOUT.toMillis());
    properties.setIdleEventInterval(1L);
    properties.setAuthExceptionRetryInterval(Duration.ofSeconds(5));
    properties.setMicrometerEnabled(false);
    var consumerFactory =
        new DefaultKafkaConsumerFactory<byte[], byte[]>(
            createConsumerConfig(clientFactory, topics)) {
          @Override
          protected Consumer<byte[], byte[]> createRawConsumer(Map<String, Object> config) {
            return listener.createConsumer(config);
          }
        };
    var container = new KafkaMessageListenerContainer<>(consumerFactory, properties);
    container.setCommonErrorHandler(listener);
    return container;
  }

  private static Map<String, Object> createConsumerConfig(
      KafkaClientFactory clientFactory, TopicNames topics) {
    Map<String, Object> config =
        clientFactory.buildConsumerProperties(
            Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                topics.prefix() + "report",
                // An out-of-range offset must raise an exception instead of being reset silently.
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "none",
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                IngestListener.MAX_POLL_RECORDS));
    config.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 2000);
    config.putIfAbsent(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG, KafkaClientConfig.GROUP_BACKOFF_MS);
    config.putIfAbsent(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
    if ("classic".equals(config.get(ConsumerConfig.GROUP_PROTOCOL_CONFIG))) {
      config.putIfAbsent(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
    }
    return config;
  }

  @Bean
  ApplicationListener<ListenerContainerIdleEvent> idleEventListener(
      KafkaMessageListenerContainer<byte[], byte[]> ingest, IngestListener listener) {
    return event -> {
      if (ingest.equals(event.getSource())) {
        listener.onIdle(requireNonNull(event.getConsumer()));
      }
    };
  }

  @Bean
  ApplicationListener<ConsumerStoppedEvent> consumerStoppedListener(ApplicationContext context) {
    return event -> {
      if (event.getReason() != ConsumerStoppedEvent.Reason.NORMAL) {
        AvailabilityChangeEvent.publish(context, LivenessState.BROKEN);
      }
    };
  }

  @Bean
  IngestHealthIndicator ingestHealthIndicator(
      KafkaMessageListenerContainer<byte[], byte[]> ingest,
      IngestMetrics metrics,
      TransactionRunner transactionRunner) {
    return new IngestHealthIndicator(ingest, metrics, transactionRunner);
  }
}
