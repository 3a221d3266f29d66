package io.orderflow.latecomer;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.latecomer.check.LatecomerSettings;
import io.orderflow.latecomer.detector.LatecomerDetector;
import io.orderflow.latecomer.streams.DeleteSender;
import io.orderflow.latecomer.streams.LatecomerTopology;
import io.orderflow.latecomer.streams.LocalPartitionRegistry;
import io.orderflow.latecomer.streams.OffsetGapHealthIndicator;
import io.orderflow.platform.PlatformConfiguration;
import io.orderflow.platform.ServiceLauncher;
import io.orderflow.platform.kafka.KafkaClientFactory;
import io.orderflow.platform.kafka.StreamsFactory;
import io.orderflow.platform.kafka.StreamsRunner;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.platform.settings.StartupException;
import io.orderflow.platform.topic.TopicCreator;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Detects orders that run longer than their predecessors, and lists or deletes them. */
@Configuration(proxyBeanMethods = false)
@ComponentScan
@Import({PlatformConfiguration.class, StreamsFactory.class})
@EnableConfigurationProperties(LatecomerSettings.class)
public class LatecomerService {
  private static final String SERVICE_NAME = "latecomer";

  public static void main(String[] args) {
    start(args);
  }

  public static ConfigurableApplicationContext start(String... args) {
    return ServiceLauncher.startService(LatecomerService.class, SERVICE_NAME, args);
  }

  /** Has one thread for each check, so that a slow check does not delay the others. */
  @Bean
  ThreadPoolTaskScheduler taskScheduler(LatecomerSettings settings) {
    var scheduler = new ThreadPoolTaskScheduler();
    scheduler.setPoolSize(settings.getCheckCount());
    scheduler.setVirtualThreads(true);
    scheduler.setThreadNamePrefix("latecomer-check-");
    return scheduler;
  }

  @Bean
  LocalPartitionRegistry localPartitionRegistry(MeterRegistry meterRegistry) {
    var partitionRegistry = new LocalPartitionRegistry();
    Gauge.builder("orderflow.latecomer.open.runs", partitionRegistry::getOpenRunCount)
        .register(meterRegistry);
    return partitionRegistry;
  }

  @Bean
  DeleteSender deleteSender(
      KafkaClientFactory clientFactory, TopicNames topics, MeterRegistry meterRegistry) {
    return new DeleteSender(clientFactory, topics, meterRegistry);
  }

  @Bean
  OffsetGapHealthIndicator offsetGap(Admin admin, TopicNames topics)
      throws ExecutionException, InterruptedException {
    return OffsetGapHealthIndicator.detectGap(
        admin, topics.prefix() + SERVICE_NAME, topics.getTransitionsTopic());
  }

  @Bean
  LatecomerDetector.Config detectorConfig(
      LatecomerSettings settings, OrderflowSettings commonSettings) {
    return new LatecomerDetector.Config(
        settings.getHistorySize(),
        day -> commonSettings.planDay().getStartInstant(day.plusDays(1)));
  }

  @Bean
  StreamsRunner streams(
      LatecomerSettings settings,
      ServerProperties server,
      StreamsFactory factory,
      TopicNames topics,
      TopicCreator topicCreator,
      OffsetGapHealthIndicator offsetGap,
      LatecomerDetector.Config config,
      LocalPartitionRegistry partitionRegistry,
      DeleteSender deleteSender,
      MeterRegistry meterRegistry) {
    String host =
        settings.getAdvertisedHost().orElseGet(() -> resolveHostAddress(server.getAddress()));
    return factory.createRunner(
        SERVICE_NAME,
        LatecomerTopology.of(
            topics,
            topicCreator::getTopicId,
            offsetGap,
            config,
            partitionRegistry,
            deleteSender,
            meterRegistry),
        "",
        LatecomerTopology.createSettings(
            (host.contains(":") ? "[" + host + "]" : host) + ":" + server.getPort()),
        partitionRegistry);
  }

  private static String resolveHostAddress(@Nullable InetAddress bindAddress) {
    try {
      boolean isWildcard = bindAddress == null || bindAddress.isAnyLocalAddress();
      return (isWildcard ? InetAddress.getLocalHost() : requireNonNull(bindAddress))
          .getHostAddress();
    } catch (UnknownHostException e) {
      throw new StartupException(
          "This host's name has no address. Set orderflow.latecomer.advertised-host.", e);
    }
  }
}
