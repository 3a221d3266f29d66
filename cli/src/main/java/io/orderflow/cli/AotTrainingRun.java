package io.orderflow.cli;

import io.orderflow.cli.terminal.OutputOptions;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.http.DurationReport;
import io.orderflow.common.http.OpenOrderReport;
import io.orderflow.common.http.OpenTask;
import io.orderflow.common.http.OrderDetail;
import io.orderflow.common.http.PlanReport;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Rejection;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import tools.jackson.databind.DeserializationFeature;

/**
 * Loads the classes that client commands need, connecting only to its own loopback socket. The
 * launcher runs it once to create the ahead-of-time cache from which those commands start.
 */
final class AotTrainingRun {
  private static final Duration TIMEOUT = Duration.ofMillis(100);

  private AotTrainingRun() {}

  /** {@code args[0]} is a directory of workflows. */
  public static void main(String[] args) throws IOException {
    Orderflow.disableLogging();
    try (var unresponsiveServer = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      loadKafkaClients("127.0.0.1:" + unresponsiveServer.getLocalPort());
    }
    var nullWriter = new PrintWriter(Writer.nullWriter());
    Orderflow.runCommand(nullWriter, nullWriter, "--help");
    Orderflow.runCommand(nullWriter, nullWriter, "validate", args[0]);
    // Each command exits at its malformed address.
    Orderflow.runCommand(
        nullWriter, nullWriter, "order", "add", "-w", "w", "--var", "a=[1.5]", "--kafka", "-");
    Orderflow.runCommand(nullWriter, nullWriter, "report", "running", "--url", "-");
    Stream.of(
            OrderDetail.class,
            OpenTask.class,
            Rejection.class,
            CheckResult.class,
            DurationReport.class,
            OpenOrderReport.class,
            PlanReport.class)
        .forEach(type ->
            OutputOptions.formatJson(
                Json.MAPPER
                    .reader()
                    .without(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                    .forType(type)
                    .readValue("{}")));
  }

  private static void loadKafkaClients(String address) {
    var kafka = KafkaClientConfig.of(address, new TopicNames(TopicNames.DEFAULT_PREFIX));
    var admin = Admin.create(kafka.producerProperties());
    var producer =
        kafka.createProducer(
            Map.of(
                "max.block.ms",
                TIMEOUT.toMillis(),
                "request.timeout.ms",
                (int) TIMEOUT.toMillis()));
    try (var consumer = kafka.createConsumer(Map.of())) {
      admin.describeCluster();
      var _ = producer.send(new ProducerRecord<>("topic", new byte[0]));
      consumer.assign(List.of(new TopicPartition("topic", 0)));
      consumer.poll(TIMEOUT);
    } finally {
      producer.close(Duration.ZERO);
      admin.close(Duration.ZERO);
    }
  }
}
