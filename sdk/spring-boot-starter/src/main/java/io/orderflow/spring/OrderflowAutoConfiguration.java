package io.orderflow.spring;

import io.micrometer.observation.ObservationRegistry;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.client.OrderflowClient;
import io.orderflow.common.kafka.TopicNames;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/**
 * Runs the application's {@link JobWorker} methods, and provides an {@link OrderflowClient}. Define
 * a {@link KafkaClientConfig} bean to use another cluster than that of {@code spring.kafka.*}.
 */
@AutoConfiguration(after = KafkaAutoConfiguration.class)
@EnableConfigurationProperties(OrderflowProperties.class)
public final class OrderflowAutoConfiguration {
  @Bean
  @ConditionalOnMissingBean
  KafkaClientConfig orderflowKafkaConfig(
      OrderflowProperties properties,
      KafkaProperties kafkaProperties,
      KafkaConnectionDetails connectionDetails) {
    KafkaConfigBuilder builder = KafkaConfigBuilder.of(kafkaProperties);
    return new KafkaClientConfig(
        builder.producer().withConnectionDetails(connectionDetails).build(),
        builder.consumer().withConnectionDetails(connectionDetails).build(),
        new TopicNames(properties.topicPrefix()));
  }

  /** Lazy, so that an application that only has workers opens no connection for it. */
  @Bean
  @Lazy
  @ConditionalOnMissingBean
  OrderflowClient orderflowClient(KafkaClientConfig kafka, OrderflowProperties properties) {
    return new OrderflowClient(kafka, properties.client().resultTimeout());
  }

  @Bean
  JobWorkerManager orderflowJobWorkerManager(
      ConfigurableListableBeanFactory beanFactory,
      KafkaClientConfig kafka,
      OrderflowProperties properties,
      ObjectProvider<ObservationRegistry> observations) {
    return new JobWorkerManager(beanFactory, kafka, properties.worker(), observations);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static class HealthConfiguration {
    @Bean
    @ConditionalOnEnabledHealthIndicator("orderflow")
    HealthIndicator orderflowHealthIndicator(JobWorkerManager manager) {
      return new JobWorkerHealthIndicator(manager);
    }
  }
}
