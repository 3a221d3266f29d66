package io.orderflow.platform.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.topic.TopicCreator;
import io.orderflow.testsupport.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.health.contributor.Status;

class StreamsRunnerTest {
  @Test
  void repeatedThreadFailuresBreakLivenessAndReadiness(@TempDir Path stateDirectory) {
    var topics = new TopicNames(TestServers.createTopicPrefix());
    var kafka = KafkaClientConfig.of(TestServers.getBootstrapServers(), topics);
    try (Admin admin = Admin.create(kafka.producerProperties())) {
      new TopicCreator(admin, topics, 1).createTopics(List.of(topics.getTransitionsTopic()));
    }
    var builder = new StreamsBuilder();
    builder.stream(topics.getTransitionsTopic(), Consumed.with(Serdes.String(), Serdes.String()))
        .foreach((_, _) -> {
          throw new IllegalStateException("A fault in the processor.");
        });
    var config =
        Map.of(
            "application.id",
            topics.prefix() + "faulty",
            "bootstrap.servers",
            TestServers.getBootstrapServers(),
            "state.dir",
            stateDirectory.toString(),
            "session.timeout.ms",
            "1000",
            "heartbeat.interval.ms",
            "200");
    var availabilityStates = new CopyOnWriteArrayList<Object>();
    var runner =
        new StreamsRunner(
            builder.build(),
            new StreamsConfig(config),
            (defaultTimeout, pollFunction) -> pollFunction.apply(defaultTimeout),
            new SimpleMeterRegistry(),
            event -> availabilityStates.add(((AvailabilityChangeEvent<?>) event).getState()));
    assertThat(runner.health().getStatus()).isEqualTo(Status.OUT_OF_SERVICE);

    runner.start();
    try (var producer = kafka.createProducer(Map.of())) {
      await()
          .dontCatchUncaughtExceptions()
          .atMost(Duration.ofMinutes(2))
          .until(() -> runner.health().getStatus().equals(Status.UP));
      var _ = producer.send(new ProducerRecord<>(topics.getTransitionsTopic(), new byte[1]));
      await()
          .dontCatchUncaughtExceptions()
          .atMost(Duration.ofMinutes(2))
          .until(() -> availabilityStates.contains(LivenessState.BROKEN));
      assertThat(runner.health().getStatus()).isEqualTo(Status.DOWN);
    } finally {
      runner.stop();
    }
  }
}
