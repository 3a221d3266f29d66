package io.orderflow.report.definition;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.kafka.KafkaClientFactory;
import io.orderflow.platform.kafka.LongPollConsumer;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * Fills {@link WorkflowOutlineCache} from the workflows topic. Every instance reads the whole
 * topic, without a consumer group.
 */
@Configuration(proxyBeanMethods = false)
class OutlineConfiguration {
  @Bean
  WorkflowOutlineCache workflowOutlineCache() {
    return new WorkflowOutlineCache();
  }

  @Bean
  KafkaMessageListenerContainer<String, byte[]> outlineListenerContainer(
      KafkaClientFactory clientFactory, TopicNames topics, WorkflowOutlineCache outlineCache) {
    var properties =
        new ContainerProperties(new TopicPartitionOffset(topics.getWorkflowsTopic(), 0, 0L));
    properties.setAckMode(ContainerProperties.AckMode.MANUAL);
    MessageListener<String, byte[]> listener =
        record -> outlineCache.applyRecord(record.key(), record.value());
    properties.setMessageListener(listener);
    Map<String, Object> consumerConfig = clientFactory.buildConsumerProperties(Map.of());
    consumerConfig.remove(ConsumerConfig.GROUP_ID_CONFIG);
    var consumerFactory =
        new DefaultKafkaConsumerFactory<String, byte[]>(consumerConfig) {
          @Override
          protected Consumer<String, byte[]> createRawConsumer(Map<String, Object> config) {
            return new LongPollConsumer<>(config, new StringDeserializer());
          }
        };
    return new KafkaMessageListenerContainer<>(consumerFactory, properties);
  }
}
