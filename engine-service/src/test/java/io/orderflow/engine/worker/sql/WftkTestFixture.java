package io.orderflow.engine.worker.sql;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.partition.TestEngine;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.MailInput;
import io.orderflow.engine.workflow.compiler.ParseResult;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.expression.JsonValues;
import io.orderflow.engine.workflow.wftk.WftkReader;
import io.orderflow.engine.workflow.yaml.YamlReader;
import io.orderflow.testsupport.TestServers;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the engine in virtual time with the SQL worker on a real database, records mails and
 * completes tasks.
 */
final class WftkTestFixture implements AutoCloseable {
  final TestEngine engine = new TestEngine();

  /** The sent mails, each formatted as "to | subject | body". */
  final List<String> sentMails = new ArrayList<>();

  private final TestServers.Database database;
  private final SqlWorker sqlWorker;

  WftkTestFixture(TestServers.Database database, String... settings) {
    this.database = database;
    this.sqlWorker = SqlWorkerFactory.createWorker(database, settings);
  }

  void deployWorkflow(String fileName, String text) {
    var source = new WorkflowSource(TestEngine.MAIN_WORKFLOW, fileName, text);
    ParseResult parseResult =
        fileName.endsWith(".xml")
            ? WftkReader.readWorkflow(source)
            : YamlReader.readWorkflow(source);
    engine.deployWorkflow(parseResult.orElseThrow());
  }

  void addOrder(String orderId, String variables) {
    engine.addOrder(orderId, TestEngine.parseJson(variables)).respondToAllJobs(this::handleJob);
  }

  /** Completes the first open task with {@code label}, as its agent. */
  void completeTask(String orderId, String label, String variables) {
    Transition.Task task =
        getOpenTasks(orderId).stream()
            .filter(openTask -> openTask.label().equals(label))
            .findFirst()
            .orElseThrow();
    String user = requireNonNullElse(task.agent(), "clerk");
    engine
        .restart()
        .sendEvent(
            new OrderEvent.CompleteTask(
                orderId, null, task.taskId(), user, TestEngine.parseJson(variables)))
        .respondToAllJobs(this::handleJob);
  }

  List<Transition.Task> getOpenTasks(String orderId) {
    Set<Long> completedStepNumbers =
        engine.getStepTransitions(orderId, TransitionType.STEP_COMPLETED).stream()
            .map(step -> step.execution().stepNumber())
            .collect(Collectors.toSet());
    return engine.getStepTransitions(orderId, TransitionType.STEP_STARTED).stream()
        .filter(step ->
            step.task() != null && !completedStepNumbers.contains(step.execution().stepNumber()))
        .map(Transition.OfStep::task)
        .toList();
  }

  List<String> getOpenTaskLabels(String orderId) {
    return getOpenTasks(orderId).stream().map(Transition.Task::label).toList();
  }

  /**
   * Executes {@code sql} directly on the database, and returns the first column of the first row,
   * or null.
   */
  String executeSql(String sql) {
    try (var connection = database.openConnection();
        var statement = connection.createStatement()) {
      return statement.execute(sql) && statement.getResultSet().next()
          ? statement.getResultSet().getString(1)
          : null;
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  private OrderEvent handleJob(JobRequest request) {
    if (request.job().equals(BuiltinJobs.SQL)) {
      return sqlWorker.handleRequest(request);
    }
    MailInput mail = Json.MAPPER.treeToValue(request.input(), MailInput.class);
    sentMails.add(
        Stream.of(mail.to(), mail.subject(), mail.body())
            .map(JsonValues::formatValue)
            .collect(Collectors.joining(" | ")));
    return request.createCompleteEvent(null);
  }

  @Override
  public void close() {
    sqlWorker.close();
  }
}
