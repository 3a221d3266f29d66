package io.orderflow.report.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.common.message.TransitionType;
import io.orderflow.platform.kafka.KafkaClientFactory;
import io.orderflow.report.ReportService;
import io.orderflow.testsupport.TestServers;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Tests ingestion with the whole service running on Kafka and PostgreSQL. */
class IngestListenerTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final TopicNames TOPICS = new TopicNames(TestServers.createTopicPrefix());
  private static final TestServers.Database CREDENTIALS = TestServers.createDatabase();

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase(CREDENTIALS);

  @AutoClose
  private static final ConfigurableApplicationContext SERVICE =
      ReportService.start(
          "--server.port=0",
          "--orderflow.partitions=1",
          "--orderflow.topic-prefix=" + TOPICS.prefix(),
          "--orderflow.report.retention=30",
          "--spring.kafka.bootstrap-servers=" + TestServers.getBootstrapServers(),
          "--spring.datasource.hikari.connection-timeout=500",
          "--spring.datasource.url=" + CREDENTIALS.url(),
          "--spring.datasource.username=" + CREDENTIALS.user(),
          "--spring.datasource.password=" + CREDENTIALS.password());

  @AutoClose
  private final KafkaProducer<String, byte[]> producer =
      SERVICE
          .getBean(KafkaClientFactory.class)
          .createProducer(Map.of("transactional.id", TOPICS.prefix() + "engine"));

  private final Admin admin = SERVICE.getBean(Admin.class);
  private final MessageListenerContainer listenerContainer =
      SERVICE.getBean("ingest", MessageListenerContainer.class);

  private volatile long lastSentOffset;

  @BeforeEach
  void awaitReady() {
    producer.initTransactions();
    awaitHealth(Status.UP);
  }

  @Test
  void readsOnlyCommittedRecordsAndSkipsMalformedOnes() {
    producer.beginTransaction();
    sendRun("aborted");
    producer.flush();
    producer.abortTransaction();
    producer.beginTransaction();
    sendRecord(TOPICS.getTransitionsTopic(), "not a transition".getBytes(UTF_8));
    sendRecord(
        TOPICS.getRejectionsTopic(),
        Json.serialize(
            Rejection.of(
                RejectionCode.STALE_JOB.withMessage("Late."),
                "a",
                null,
                Instant.now(),
                new Rejection.Source("t", 0, 0),
                null)));
    sendRun("committed");
    producer.commitTransaction();

    awaitRunCount("committed", 1);
    assertThat(DATABASE.queryRows("select * from report_triggers where workflow = 'aborted'"))
        .isEmpty();
    await()
        .atMost(TIMEOUT)
        .untilAsserted(() -> {
          assertThat(DATABASE.queryRows("select code from orderflow_rejections"))
              .containsExactly("stale-job");
          var meterRegistry = SERVICE.getBean(MeterRegistry.class);
          assertThat(meterRegistry.get("orderflow.report.foreign.records").counter().count())
              .isEqualTo(1);
          assertThat(meterRegistry.get("orderflow.report.lag.records").gauge().value()).isZero();
          assertThat(
                  meterRegistry
                      .get("orderflow.report.open.orders")
                      .tag("state", "running")
                      .gauge()
                      .value())
              .isZero();
        });
  }

  @Test
  void recoversFromDatabaseOutage() throws SQLException {
    String databaseName = DATABASE.queryRows("select current_database()").get(0);
    try (var connection = TestServers.createDatabase().openConnection();
        var adminStatement = connection.createStatement()) {
      adminStatement.execute("alter database " + databaseName + " allow_connections false");
      adminStatement.execute(
          "select pg_terminate_backend(pid) from pg_stat_activity where datname = '"
              + databaseName
              + "'");
      commitRun("outage");
      IngestMetrics metrics = SERVICE.getBean(IngestMetrics.class);
      await()
          .atMost(TIMEOUT)
          .until(() -> metrics.getError() != null && metrics.getLagRecords() > 0);
      assertThat(getHealth().getStatus()).isEqualTo(Status.DOWN);
      listenerContainer.stop();
      listenerContainer.start();
      commitRun("outage");
      adminStatement.execute("alter database " + databaseName + " allow_connections true");
    }
    awaitRunCount("outage", 2);
    awaitHealth(Status.UP);
  }

  @Test
  void reportsGapWhenKafkaDeletesUnreadTransitions() throws Exception {
    commitRun("gap");
    awaitRunCount("gap", 1);
    listenerContainer.stop();
    assertThat(getHealth().getDetails()).containsEntry("problem", "The reader has stopped.");
    commitRun("gap");
    deleteAllRecords();
    commitRun("gap");
    listenerContainer.start();

    awaitRunCount("gap", 2);
    assertThat(getGapHealth().getStatus()).isEqualTo(Status.DOWN);
    assertThat(getGapHealth().getDetails().get("gaps"))
        .asString()
        .contains("transitions-0: Kafka dropped the offsets");
    awaitHealth(Status.UP);

    producer.beginTransaction();
    sendRecord(
        TOPICS.getTransitionsTopic(),
        TransitionCodec.encode(
            new Transition.OfRecovery(TransitionType.GAPS_ACCEPTED, null, Instant.now(), null)));
    producer.commitTransaction();
    await().atMost(TIMEOUT).until(() -> getGapHealth().getStatus().equals(Status.UP));
  }

  @Test
  void reportsNoGapWhenKafkaDeletesConsumedRecords() throws Exception {
    commitRun("idle");
    awaitRunCount("idle", 1);
    // The commit marker takes the offset after the last record.
    long endOffset = lastSentOffset + 2;
    await()
        .atMost(TIMEOUT)
        .until(() ->
            DATABASE
                .queryRows(
                    "select next_offset from orderflow_offsets where topic like '%transitions'")
                .contains(String.valueOf(endOffset)));
    listenerContainer.stop();
    deleteAllRecords();
    listenerContainer.start();
    commitRun("idle");
    awaitRunCount("idle", 2);
    awaitHealth(Status.UP);
    assertThat(getGapHealth().getStatus()).isEqualTo(Status.UP);
  }

  @Test
  void reportsGapWhenTopicIsRecreated() {
    listenerContainer.stop();
    DATABASE.executeSql(
        "update orderflow_offsets set topic_id = 'earlier' where topic like '%transitions'");
    listenerContainer.start();
    await()
        .atMost(TIMEOUT)
        .untilAsserted(() ->
            assertThat(getGapHealth().getDetails().get("gaps"))
                .asString()
                .contains("The topic was replaced"));
    DATABASE.executeSql("delete from orderflow_gaps");
  }

  @Test
  void expiredConsumerOffsetsCountNoRunTwice() throws Exception {
    commitRun("expired");
    awaitRunCount("expired", 1);
    listenerContainer.stop();
    await()
        .atMost(TIMEOUT)
        .ignoreExceptions()
        .untilAsserted(
            () -> admin.deleteConsumerGroups(List.of(TOPICS.prefix() + "report")).all().get());
    listenerContainer.start();
    commitRun("after-expiry");
    awaitRunCount("after-expiry", 1);
    awaitRunCount("expired", 1);
    awaitHealth(Status.UP);
    assertThat(getGapHealth().getStatus()).isEqualTo(Status.UP);
  }

  @Test
  void topicRecreatedWhileReadingIsReportedAndReadFromItsStart() throws Exception {
    commitRun("recreated");
    awaitRunCount("recreated", 1);
    admin.deleteTopics(List.of(TOPICS.getTransitionsTopic())).all().get();
    await()
        .atMost(TIMEOUT)
        .ignoreExceptions()
        .untilAsserted(() ->
            admin
                .createTopics(List.of(new NewTopic(TOPICS.getTransitionsTopic(), 1, (short) 1)))
                .all()
                .get());
    try (var producer = SERVICE.getBean(KafkaClientFactory.class).createProducer(Map.of())) {
      for (var transition :
          new TransitionSequenceBuilder("recreated", "b", Instant.now())
              .startOrder()
              .completeOrder()
              .drainTransitions()) {
        producer
            .send(
                new ProducerRecord<>(
                    TOPICS.getTransitionsTopic(), "b", TransitionCodec.encode(transition)))
            .get();
      }
    }

    awaitRunCount("recreated", 2);
    assertThat(getGapHealth().getDetails().get("gaps"))
        .asString()
        .contains("The topic was replaced");
    DATABASE.executeSql("delete from orderflow_gaps");
  }

  private void deleteAllRecords() throws Exception {
    var partition = new TopicPartition(TOPICS.getTransitionsTopic(), 0);
    admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(-1))).all().get();
  }

  private void commitRun(String workflow) {
    producer.beginTransaction();
    sendRun(workflow);
    producer.commitTransaction();
  }

  private void sendRun(String workflow) {
    for (var transition :
        new TransitionSequenceBuilder(workflow, "a", Instant.now())
            .startOrder()
            .runJob("pay", 5)
            .completeOrder()
            .drainTransitions()) {
      sendRecord(TOPICS.getTransitionsTopic(), TransitionCodec.encode(transition));
    }
  }

  private void sendRecord(String topic, byte[] value) {
    var _ =
        producer.send(
            new ProducerRecord<>(topic, "a", value),
            (metadata, _) -> lastSentOffset = metadata.offset());
  }

  private static void awaitRunCount(String workflow, int expectedCount) {
    String query = "select runs from report_workflow_durations where workflow = '" + workflow + "'";
    await()
        .atMost(TIMEOUT)
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(DATABASE.queryRows(query)).containsExactly(String.valueOf(expectedCount)));
  }

  private static void awaitHealth(Status expectedStatus) {
    await()
        .atMost(TIMEOUT)
        .untilAsserted(() ->
            assertThat(getHealth().getStatus()).as("%s", getHealth()).isEqualTo(expectedStatus));
  }

  private static Health getHealth() {
    return SERVICE.getBean(IngestHealthIndicator.class).health();
  }

  private static Health getGapHealth() {
    return SERVICE.getBean(GapHealthIndicator.class).health();
  }
}
