package io.orderflow.system.faults;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.testsupport.TestServers.Database;
import io.orderflow.testsupport.TopicReader;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** The contents of the topics and tables. Each table row is a string of space-separated columns. */
record History(
    List<String> addedOrderIds,
    List<Transition.OfRun> transitions,
    List<JobRequest> jobRequests,
    List<JobCancellation> jobCancellations,
    List<JsonNode> alerts,
    List<String> runRows,
    List<String> stepRows,
    List<String> durationRows) {

  static History fromTopics(KafkaClientConfig kafkaConfig) {
    TopicNames topics = kafkaConfig.topics();
    List<String> addedOrderIds =
        readTopic(kafkaConfig, topics.getOrderEventsTopic(), Json.MAPPER::readTree).stream()
            .filter(event -> event.get("type").asString().equals("order.add"))
            .map(event -> event.get("orderId").asString())
            .toList();
    List<JsonNode> alerts = readTopic(kafkaConfig, topics.getAlertsTopic(), Json.MAPPER::readTree);
    alerts.addAll(readTopic(kafkaConfig, topics.getDeletionsTopic(), Json.MAPPER::readTree));
    List<JobRequest> jobRequests = new ArrayList<>();
    for (String queue : List.of(LoadGenerator.QUEUE, WorkerHandoverScenario.QUEUE)) {
      jobRequests.addAll(
          readTopic(
              kafkaConfig,
              topics.getJobsTopic(queue),
              json -> Json.deserialize(json, JobRequest.class)));
    }
    return new History(
        addedOrderIds,
        readTransitions(kafkaConfig),
        jobRequests,
        readTopic(
            kafkaConfig,
            topics.getJobCancellationsTopic(),
            json -> Json.deserialize(json, JobCancellation.class)),
        alerts,
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>());
  }

  static History of(KafkaClientConfig kafkaConfig, Database database) throws SQLException {
    History history = fromTopics(kafkaConfig);
    queryRows(
        database,
        "run_id, order_id, workflow, state, duration_ms",
        "report_triggers",
        history.runRows);
    queryRows(database, "run_id, step_no, step, state", "report_executions", history.stepRows);
    queryRows(
        database,
        "workflow, runs, min_ms, max_ms",
        "report_workflow_durations",
        history.durationRows);
    return history;
  }

  static List<Transition.OfRun> readTransitions(KafkaClientConfig kafkaConfig) {
    return readTopic(
        kafkaConfig,
        kafkaConfig.topics().getTransitionsTopic(),
        json -> (Transition.OfRun) TransitionCodec.decodeWithoutVariables(json));
  }

  private static <T> List<T> readTopic(
      KafkaClientConfig kafkaConfig, String topic, Function<byte[], T> decoder) {
    var values = new ArrayList<T>();
    TopicReader.readAllRecords(
        kafkaConfig, topic, record -> values.add(decoder.apply(record.value())));
    return values;
  }

  private static void queryRows(Database database, String columns, String table, List<String> rows)
      throws SQLException {
    try (var connection = database.openConnection();
        var statement = connection.createStatement();
        var resultSet =
            statement.executeQuery("select concat_ws(' ', " + columns + ") from " + table)) {
      while (resultSet.next()) {
        rows.add(resultSet.getString(1));
      }
    }
  }
}
