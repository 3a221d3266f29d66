package io.orderflow.system.scenario;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static io.orderflow.system.support.ExternalClient.hasField;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.OrderEvent;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InvalidTimestampTest extends SystemTest {
  private static final String LOG_APPEND_TIME = "LogAppendTime";
  private static final List<Long> INVALID_TIMESTAMPS_MS =
      List.of(0L, Instant.parse("9999-12-31T23:59:59Z").toEpochMilli(), Long.MAX_VALUE);

  @AfterEach
  void restoreTimestampType() throws Exception {
    setTimestampType(LOG_APPEND_TIME);
  }

  /**
   * CreateTime simulates a topic whose timestamp type was changed after startup, or corrected too
   * late.
   */
  @ParameterizedTest
  @ValueSource(strings = {LOG_APPEND_TIME, "CreateTime"})
  void producerTimestampIsIgnored(String timestampType) throws Exception {
    deployWorkflow(timestampType + "/brief", "steps: [{sleep: 100ms}]");
    deployWorkflow(timestampType + "/long", "steps: [{sleep: 1h}]");
    Instant testStartTime = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    EXTERNAL_CLIENT.addOrder(timestampType + "-sleeper", timestampType + "/long", "{}");
    setTimestampType(timestampType);

    for (long timestampMs : INVALID_TIMESTAMPS_MS) {
      EXTERNAL_CLIENT.sendWithTimestamp(
          OrderEvent.Add.of(timestampType + timestampMs, timestampType + "/brief", null),
          timestampMs);
      // This event is deferred until the watermark passes its timestamp.
      EXTERNAL_CLIENT.sendWithTimestamp(
          new OrderEvent.Cancel(timestampType + "-absent" + timestampMs, null, null), timestampMs);
    }

    for (long timestampMs : INVALID_TIMESTAMPS_MS) {
      assertThat(
              getTimestamp(
                  EXTERNAL_CLIENT.awaitTransition(timestampType + timestampMs, "order.completed")))
          .isBetween(testStartTime, Instant.now());
      EXTERNAL_CLIENT.awaitMessage(
          TOPICS.getRejectionsTopic(),
          hasField("orderId", timestampType + "-absent" + timestampMs)
              .and(hasField("code", "unknown-order")));
    }
    waitUntilAsserted(() ->
        assertThat(
                queryFirstColumn(
                    "select state from report_triggers where folder = '" + timestampType + "'"))
            .containsExactlyInAnyOrder("completed", "completed", "completed", "running"));
    runCommand("order cancel " + timestampType + "-sleeper").assertSuccess();
  }

  private static void setTimestampType(String timestampType) throws Exception {
    boolean usesBrokerTime = timestampType.equals(LOG_APPEND_TIME);
    // By default, Kafka rejects a producer timestamp that is more than an hour in the future.
    var changes =
        Stream.of(
                new ConfigEntry("message.timestamp.type", timestampType),
                new ConfigEntry(
                    "message.timestamp.after.max.ms",
                    "" + (usesBrokerTime ? 3_600_000 : Long.MAX_VALUE)))
            .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
            .toList();
    var topic = new ConfigResource(ConfigResource.Type.TOPIC, TOPICS.getOrderEventsTopic());
    try (var admin = Admin.create(STACK.createKafkaConfig().producerProperties())) {
      admin.incrementalAlterConfigs(Map.of(topic, changes)).all().get();
    }
    var probe = new OrderEvent.Cancel("clock-probe", null, null);
    waitUntilAsserted(() ->
        assertThat(EXTERNAL_CLIENT.sendWithTimestamp(probe, 1) != 1).isEqualTo(usesBrokerTime));
  }
}
