package io.orderflow.report.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jooq.exception.DataAccessException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class FaultContainmentTest {
  private static final Instant NOON = Instant.parse("2020-03-01T12:00:00Z");

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  private final Random random = new Random(20_270_108);

  @BeforeEach
  void clearTables() {
    DATABASE.clearTables();
  }

  @Test
  void recordThatExceedsAnIndexRowIsSkippedAndAllOthersAreWrittenOnce() {
    var oversized =
        new TransitionSequenceBuilder(createLongName(), "big", NOON)
            .startOrder()
            .startStep(createLongName(), "job");
    assertThat(writeWithOffsets(createRun("a"), oversized, createRun("b"))).isOne();
    assertThat(DATABASE.queryRows("select order_id, state from report_triggers order by 1"))
        .containsExactly("a|completed", "b|completed", "big|running");
    assertThat(DATABASE.queryRows("select runs from report_step_durations")).containsExactly("2");
    assertThat(DATABASE.queryRows("select next_offset from orderflow_offsets"))
        .containsExactly("10");
  }

  @Test
  void outageDuringBisectionSkipsNothingAndKeepsTheOffsetsOfWrittenParts() {
    DATABASE.executeSql(
        """
        create function fail_insert() returns trigger language plpgsql as $$
        begin
          if new.order_id = 'invalid' then raise data_exception; end if;
          if new.order_id = 'outage' then raise disk_full; end if;
          return new;
        end $$;
        create trigger fail_insert before insert on orderflow_ended_runs
          for each row execute function fail_insert()\
        """);
    try {
      assertThatThrownBy(() -> writeWithOffsets(createRun("invalid"), createRun("outage")))
          .isInstanceOf(DataAccessException.class)
          .hasMessageContaining("disk_full");
      assertThat(DATABASE.queryRows("select next_offset from orderflow_offsets"))
          .containsExactly("4");
    } finally {
      DATABASE.executeSql("drop function fail_insert cascade");
    }
  }

  @Test
  void longNamesDoNotBlockThePurge() {
    String workflow = createLongName();
    String orderId = createLongName();
    String step = createLongName();
    DATABASE.writeBatch(
        new TransitionSequenceBuilder(workflow, orderId, NOON)
            .startOrder()
            .runJob(step, 5)
            .completeOrder(),
        new TransitionSequenceBuilder(workflow, orderId, NOON).startOrder());
    DATABASE.purgeBefore(NOON.plusSeconds(60));
    assertThat(DATABASE.queryRows("select state from report_triggers")).containsExactly("running");
  }

  @Test
  void runWithUnparsableVariablesStillEnds() {
    var batch = new IngestBatch();
    for (Transition transition :
        new TransitionSequenceBuilder("shop", "a", NOON)
            .withVariables(Json.createObject().put("n", 12345678))
            .startOrder()
            .completeOrder()
            .drainTransitions()) {
      String json = new String(TransitionCodec.encode(transition), UTF_8);
      batch.addTransition(
          ReportDatabase.createRecord(
              json.replace(":12345678}", ":1e99999999999}").getBytes(UTF_8)));
    }
    DATABASE.writeBatch(batch);
    assertThat(DATABASE.queryRows("select state, variables from orderflow_runs"))
        .containsExactly("completed|");
  }

  @Test
  void extremeAndMissingFieldsHarmNoOtherRun() {
    String[] values =
        """
        null -1 0 1 9223372036854775807 -9223372036854775808 1e400 "" "\\u0000" "\\ud800" [] {}
        [null] {"a":null} "+1000000000-12-31T23:59:59Z" "-1000000000-01-01T00:00:00Z"
        "+999999999-12-31" "order.started" "step.waiting" "order.completed" "task.claimed"
        """
            .strip()
            .split("\\s+", -1);
    String[] fields =
        "type seq at planDay scheduledFor durationMs stepNo attempt error needs fields reason job"
            .split(" ", -1);
    for (int round = 0; round < 10; round++) {
      var batch = ReportDatabase.createBatch(createRun("bystander").drainTransitions());
      for (int i = 0; i < 20; i++) {
        var run =
            new TransitionSequenceBuilder("other", "o" + i, NOON)
                .startOrder()
                .startStep("approve", "task");
        for (Transition transition : run.runJob("pay", 5).completeOrder().drainTransitions()) {
          var json = (ObjectNode) Json.MAPPER.readTree(TransitionCodec.encode(transition));
          json.set(
              fields[random.nextInt(fields.length)],
              Json.MAPPER.readTree(values[random.nextInt(values.length)]));
          batch.addTransition(ReportDatabase.createRecord(Json.serialize(json)));
        }
      }
      DATABASE.writeBatch(batch);
    }
    DATABASE.mergeDurations();
    DATABASE.purgeBefore(NOON.plusSeconds(60));
    assertThat(
            DATABASE.queryRows(
                "select runs, max_ms from report_step_durations where workflow = 'shop'"))
        .containsExactly("10|5");
    assertThat(DATABASE.queryRows("select from report_triggers where workflow = 'shop'")).isEmpty();
  }

  private static TransitionSequenceBuilder createRun(String orderId) {
    return new TransitionSequenceBuilder("shop", orderId, NOON)
        .startOrder()
        .runJob("pay", 5)
        .completeOrder();
  }

  /** Returns 400 random characters of 3 bytes each, which PostgreSQL cannot compress. */
  private String createLongName() {
    return random
        .ints(400, 0x4E00, 0x9FFF)
        .mapToObj(Character::toString)
        .collect(Collectors.joining());
  }

  private static int writeWithOffsets(TransitionSequenceBuilder... runs) {
    var transitions = new ArrayList<Transition>();
    Stream.of(runs).forEach(run -> transitions.addAll(run.drainTransitions()));
    var batch = new IngestBatch();
    for (int i = 0; i < transitions.size(); i++) {
      batch.addTransition(
          new ConsumerRecord<>("topic", 0, i, null, TransitionCodec.encode(transitions.get(i))));
    }
    DATABASE.executeSql("insert into orderflow_offsets values ('topic', 0, 'id', 0)");
    var offsetUpdate =
        new OffsetRepository.OffsetUpdate(new TopicPartition("topic", 0), 0, transitions.size());
    return new BatchWriter(DATABASE.transactionRunner, ReportDatabase.PLAN_DAY)
        .writeBatch(batch, List.of(offsetUpdate));
  }
}
