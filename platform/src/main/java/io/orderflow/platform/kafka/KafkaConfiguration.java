package io.orderflow.platform.kafka;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.platform.settings.StartupException;
import io.orderflow.platform.topic.TopicCreator;
import io.orderflow.platform.topic.TopicException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.TimeoutException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.security.jaas.KafkaJaasLoginModuleInitializer;

/**
 * Defines the Kafka beans of a service. The topics are created before the {@code TopicNames} bean
 * is injected.
 */
@Configuration(proxyBeanMethods = false)
public class KafkaConfiguration {
  @Bean
  KafkaClientFactory kafkaClientFactory(
      KafkaProperties properties,
      KafkaConnectionDetails connectionDetails,
      ObjectProvider<KafkaJaasLoginModuleInitializer> jaasInitializer) {
    // Install the JAAS login now. Spring would do so only after creating all beans, and some of
    // them connect earlier.
    jaasInitializer.ifAvailable(KafkaJaasLoginModuleInitializer::afterSingletonsInstantiated);
    return new KafkaClientFactory(properties, connectionDetails);
  }

  @Bean(destroyMethod = "")
  Admin admin(KafkaClientFactory clientFactory) {
    return clientFactory.getSharedAdmin();
  }

  @Bean
  TopicCreator topicCreator(Admin admin, OrderflowSettings settings) {
    return new TopicCreator(admin, new TopicNames(settings.topicPrefix()), settings.partitions());
  }

  @Bean
  TopicNames topicNames(
      TopicCreator topicCreator, OrderflowSettings settings, KafkaProperties kafkaProperties) {
    try {
      topicCreator.createFixedTopics();
    } catch (TopicException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw new StartupException(
            "Kafka does not answer at %s. Check spring.kafka.bootstrap-servers and spring.kafka.security.protocol."
                .formatted(String.join(",", kafkaProperties.getBootstrapServers())),
            e);
      }
      throw e;
    }
    return new TopicNames(settings.topicPrefix());
  }
}
