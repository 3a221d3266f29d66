package io.orderflow.system.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.Test;

class FaultContainmentSystemTest extends SystemTest {
  @Test
  void invalidRecordsDoNotStopTheEngine() throws Exception {
    deployWorkflow("containment/plain", "steps: [{sleep: 1ms}]");
    var oversized =
        OrderEvent.Add.of(
            "containment-large",
            "containment/plain",
            Json.createObject().put("text", "x".repeat(9 << 20)));

    RecordMetadata sent =
        sendRecord(
            new ProducerRecord<>(
                TOPICS.getOrderEventsTopic(), oversized.toRecordKey(), Json.serialize(oversized)));
    sendRecord(new ProducerRecord<>(TOPICS.getEngineInternalTopic(), "no message".getBytes(UTF_8)));
    EXTERNAL_CLIENT.addOrder("containment-bystander", "containment/plain", "{}");

    var rejection =
        EXTERNAL_CLIENT.awaitMessage(
            TOPICS.getRejectionsTopic(),
            json ->
                json.at("/source/partition").asInt() == sent.partition()
                    && json.at("/source/offset").asLong() == sent.offset());
    assertThat(rejection.get("code").asString()).isEqualTo("too-large");
    EXTERNAL_CLIENT.awaitTransition("containment-bystander", "order.completed");
  }

  @Test
  void ordersWaitWhileTheirWorkflowDoesNotCompile() throws Exception {
    String yaml = "steps: [{group: key, steps: [{await: go}]}]";
    deployWorkflow("containment/broken", yaml);
    EXTERNAL_CLIENT.addOrder("containment-holder", "containment/broken", "{\"key\": 1}");
    String version =
        EXTERNAL_CLIENT
            .awaitTransition("containment-holder", "step.started")
            .get("version")
            .asString();
    EXTERNAL_CLIENT.addOrder("containment-waiter", "containment/broken", "{\"key\": 2}");
    EXTERNAL_CLIENT.awaitTransition("containment-waiter", "step.waiting");

    overwriteDefinition("containment/broken", version, "steps: [{unknown: step}]");
    EXTERNAL_CLIENT.addOrder("containment-refused", "containment/broken", "{}");
    EXTERNAL_CLIENT.awaitMessage(
        TOPICS.getRejectionsTopic(),
        json -> json.path("orderId").asString("").equals("containment-refused"));
    EXTERNAL_CLIENT.send(new OrderEvent.Signal("containment-waiter", null, "go", null));
    EXTERNAL_CLIENT.send(new OrderEvent.Delete("containment-holder", null, null, null, null, true));
    EXTERNAL_CLIENT.awaitTransition("containment-holder", "order.deleted");

    overwriteDefinition("containment/broken", version, yaml);
    EXTERNAL_CLIENT.awaitTransition("containment-waiter", "order.completed");
  }

  /** Changes a stored version's text, which stands in for a release that cannot compile it. */
  private static void overwriteDefinition(String name, String version, String text)
      throws Exception {
    var definition =
        Map.of(
            "format",
            1,
            "name",
            name,
            "version",
            version,
            "syntax",
            "YAML",
            "scheduled",
            false,
            "text",
            text);
    sendRecord(
        new ProducerRecord<>(
            TOPICS.getWorkflowsTopic(),
            "definition:" + name + "@" + version,
            Json.serialize(definition)));
  }

  private static RecordMetadata sendRecord(ProducerRecord<String, byte[]> record) throws Exception {
    try (var producer =
        STACK
            .createKafkaConfig()
            .createProducer(Map.of("compression.type", "gzip", "max.request.size", 16 << 20))) {
      return producer.send(record).get();
    }
  }
}
