package io.orderflow.engine.worker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.TaskField;
import io.orderflow.common.message.Transition;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Checks that the example shop's retail process behaves the same in YAML and in wftk XML. */
class YamlWftkEquivalenceTest {
  private static final Path SHOP_DIRECTORY = Path.of("../examples/shop");

  @Test
  void yamlAndWftkProduceSameTasksMailsAndRows() throws IOException {
    List<String> yamlTrace = runAndRecordTrace("retail.workflow.yaml");

    assertThat(runAndRecordTrace("retail-wftk.workflow.xml")).isEqualTo(yamlTrace);
    assertThat(yamlTrace)
        .containsSubsequence(
            "A1: Take the payment, merchant, null, {\"order.number\":\"A1\",\"order.total\":59.80}, []",
            "A1: Send the goods, supplier, O'Neil; drop table x, {\"lines\":[{\"article\":\"Teapot\",\"quantity\":1}]}, [tracking]",
            "A1 completed, paid: t, mails: 2",
            "A2 completed, paid: t, mails: 3",
            "A3 completed, paid: t, mails: 4")
        .noneMatch(line -> line.startsWith("A2: Take") || line.startsWith("A3:"));
  }

  private static List<String> runAndRecordTrace(String fileName) throws IOException {
    List<String> trace = new ArrayList<>();
    try (var fixture =
        new WftkTestFixture(
            TestServers.createDatabase(),
            "records.order.table=shop.orders",
            "records.order.key=number",
            "records.customer.table=shop.customers",
            "records.customer.key=id")) {
      fixture.executeSql(Files.readString(SHOP_DIRECTORY.resolve("schema.sql")));
      fixture.executeSql(
          "update shop.order_lines set supplier = 'O''Neil; drop table x' where article = 'Teapot'");
      fixture.deployWorkflow(
          fileName, Files.readString(SHOP_DIRECTORY.resolve("live/shop").resolve(fileName)));
      for (int orderNumber = 1; orderNumber <= 3; orderNumber++) {
        String orderId = "A" + orderNumber;
        fixture.addOrder(
            orderId, "{order: {number: '%s'}, customer: {id: %d}}".formatted(orderId, orderNumber));
        while (!fixture.getOpenTasks(orderId).isEmpty()) {
          List<Transition.Task> openTasks = fixture.getOpenTasks(orderId);
          openTasks.forEach(task -> trace.add(orderId + ": " + describeTask(task)));
          openTasks.forEach(task -> fixture.completeTask(orderId, task.label(), "{}"));
        }
        String paid =
            fixture.executeSql("select paid from shop.orders where number = '" + orderId + "'");
        trace.add(
            "%s %s, paid: %s, mails: %d"
                .formatted(
                    orderId, fixture.engine.getOutcome(orderId), paid, fixture.sentMails.size()));
        trace.addAll(fixture.engine.getHistory(orderId));
      }
      trace.addAll(fixture.sentMails);
    }
    return trace;
  }

  private static String describeTask(Transition.Task task) {
    List<String> fields = task.fields().stream().map(TaskField::name).toList();
    return "%s, %s, %s, %s, %s"
        .formatted(task.label(), task.role(), task.agent(), task.data(), fields);
  }
}
