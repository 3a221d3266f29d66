package io.orderflow.engine.worker;

import io.orderflow.client.JobWorker;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.EventDecoder;
import io.orderflow.engine.worker.mail.MailSettings;
import io.orderflow.engine.worker.mail.MailWorker;
import io.orderflow.engine.worker.sql.SqlSettings;
import io.orderflow.engine.worker.sql.SqlWorker;
import io.orderflow.engine.worker.support.BuiltinWorker;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.platform.kafka.KafkaClientFactory;
import io.orderflow.platform.topic.TopicCreator;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.mail.autoconfigure.MailSenderAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.mail.javamail.JavaMailSenderImpl;

/** Runs the SQL and the mail worker, each on its own queue and threads. */
@Configuration(proxyBeanMethods = false)
@ImportAutoConfiguration(MailSenderAutoConfiguration.class)
@EnableConfigurationProperties({SqlSettings.class, MailSettings.class})
public class WorkerConfiguration {
  @Bean
  SqlWorker sqlWorker(
      SqlSettings settings,
      @Value("${orderflow.engine.limits.json-depth:" + EventDecoder.DEFAULT_MAX_DEPTH + "}")
          int maxDepth) {
    return new SqlWorker(settings, maxDepth);
  }

  @Bean
  MailWorker mailWorker(ObjectProvider<JavaMailSenderImpl> sender, MailSettings settings) {
    return new MailWorker(sender.getIfAvailable(), settings);
  }

  @Bean
  JobWorker sqlJobWorker(
      SqlWorker worker,
      KafkaClientFactory clientFactory,
      TopicNames topics,
      TopicCreator topicCreator) {
    return startJobWorker(BuiltinJobs.SQL_QUEUE, worker, clientFactory, topics, topicCreator);
  }

  @Bean
  JobWorker mailJobWorker(
      MailWorker worker,
      KafkaClientFactory clientFactory,
      TopicNames topics,
      TopicCreator topicCreator) {
    return startJobWorker(BuiltinJobs.EMAIL_QUEUE, worker, clientFactory, topics, topicCreator);
  }

  private static JobWorker startJobWorker(
      String queue,
      BuiltinWorker<?> worker,
      KafkaClientFactory clientFactory,
      TopicNames topics,
      TopicCreator topicCreator) {
    topicCreator.createTopics(List.of(topics.getJobsTopic(queue)));
    return JobWorker.builder(clientFactory.createClientConfig(topics), queue)
        .setConcurrency(worker.getConcurrency())
        .start(worker);
  }
}
