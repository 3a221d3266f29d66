package io.orderflow.system.scenario;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static io.orderflow.system.support.ExternalClient.hasField;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Runs the wftk examples against real tables and the mail catcher. */
class TaskAndMailTest extends SystemTest {
  private static final Path EXAMPLES_DIRECTORY = Path.of("../../examples");
  private static final String SUPPLIER_WITH_SQL_SYNTAX = "O'Neil; drop table x";

  @BeforeAll
  static void deployExamples() throws IOException, SQLException {
    try (var connection = STACK.connectToWorkflowDatabase();
        var statement = connection.createStatement()) {
      statement.execute(Files.readString(EXAMPLES_DIRECTORY.resolve("shop/schema.sql")));
      statement.execute(
          "update shop.order_lines set supplier = 'O''Neil; drop table x' where article = 'Teapot'");
    }
    runCommand("deploy", EXAMPLES_DIRECTORY.resolve("shop/live").toString()).assertSuccess();
    runCommand("deploy", EXAMPLES_DIRECTORY.resolve("purchase/live").toString()).assertSuccess();
  }

  @Test
  void unpaidOrderCreatesPaymentTaskAndOneTaskPerSupplier() throws Exception {
    EXTERNAL_CLIENT.addOrder(
        "retail-1", "shop/retail-wftk", "{\"order\":{\"number\":\"A1\"},\"customer\":{\"id\":1}}");
    completeTask("retail-1", "Take the payment");

    List<JsonNode> supplierTasks = awaitOpenTasks("retail-1", "Send the goods", 2);
    try (var connection = STACK.connectToWorkflowDatabase();
        var query =
            connection.prepareStatement("select from shop.orders where number = 'A1' and paid")) {
      assertThat(query.executeQuery().next()).isTrue();
    }
    assertThat(supplierTasks)
        .extracting(task -> task.get("agent").asString() + task.findValuesAsString("article"))
        .containsExactlyInAnyOrder(
            SUPPLIER_WITH_SQL_SYNTAX + "[Teapot]", "tea-garden[Black tea, Green tea]");
    for (JsonNode supplierTask : supplierTasks) {
      String taskId = supplierTask.get("taskId").asString();
      assertThat(runCommand("task complete --user rival", taskId).assertFailure())
          .contains("assigned to");
      runCommand("task complete --user", supplierTask.get("agent").asString(), taskId)
          .assertSuccess();
    }

    EXTERNAL_CLIENT.awaitResult("retail-1");
    assertMails("customer1@example.org", "Payment for order A1", "Order A1 has been sent");
  }

  @Test
  void paidOrderWithoutSuppliersCreatesNoTask() {
    EXTERNAL_CLIENT.addOrder(
        "retail-3", "shop/retail-wftk", "{\"order\":{\"number\":\"A3\"},\"customer\":{\"id\":3}}");

    EXTERNAL_CLIENT.awaitResult("retail-3");
    assertThat(EXTERNAL_CLIENT.readTransitions("retail-3")).noneMatch(hasField("kind", "task"));
    assertMails("customer3@example.org", "Order A3 has been sent");
  }

  @Test
  void approvedPurchasePassesThreeDepartments() {
    addPurchaseOrder("purchase-1", "desk@example.org");
    completeTask("purchase-1", "Decide on a lamp", "--var", "Manager's approval=true");
    completeTask("purchase-1", "Place the order", "--var", "Order reference=PO-7");

    awaitOpenTasks("purchase-1", "Book the invoice", 1);
    completeTask("purchase-1", "Check the delivery");
    assertMails("desk@example.org", "Ready to collect");
    completeTask("purchase-1", "Book the invoice", "--var", "Invoice total=49.90");
    completeTask("purchase-1", "Release the payment");

    assertThat(EXTERNAL_CLIENT.awaitResult("purchase-1")).contains("\"Invoice total\":49.90");
    assertMails("goods-in@localhost", "Expect PO-7");
    assertMails("finance@localhost", "Invoice to come for PO-7");
  }

  @Test
  void rejectedPurchaseNotifiesRequester() {
    addPurchaseOrder("purchase-2", "lab@example.org");
    completeTask("purchase-2", "Decide on a lamp", "--var", "Manager's approval=false");

    EXTERNAL_CLIENT.awaitResult("purchase-2");
    assertThat(EXTERNAL_CLIENT.readTransitions("purchase-2"))
        .noneMatch(hasField("label", "Place the order"));
    assertMails("lab@example.org", "Not approved");
  }

  private static void addPurchaseOrder(String orderId, String email) {
    runCommand(
            "order add -w office/purchase",
            orderId,
            "--var",
            "Item wanted=a lamp",
            "--var",
            "Requester's email=" + email)
        .assertSuccess();
  }

  private static void completeTask(String orderId, String label, String... options) {
    String taskId = awaitOpenTasks(orderId, label, 1).get(0).get("taskId").asString();
    runCommand("task complete " + taskId, options).assertSuccess();
  }

  private static List<JsonNode> awaitOpenTasks(String orderId, String label, int expectedCount) {
    waitUntilAsserted(() -> assertThat(listOpenTasks(orderId, label)).hasSize(expectedCount));
    return listOpenTasks(orderId, label);
  }

  private static List<JsonNode> listOpenTasks(String orderId, String label) {
    JsonNode openTasks = runCommand("task list --format json --order", orderId).parseJsonOutput();
    return openTasks.valueStream().filter(hasField("label", label)).toList();
  }

  private static void assertMails(String recipient, String... expectedSubjects) {
    waitUntilAsserted(() -> {
      List<String> actualSubjects = new ArrayList<>();
      for (var file :
          FileUtils.listFiles(STACK.getMailDirectory().toFile(), new String[] {"eml"}, false)) {
        List<String> lines = Files.readAllLines(file.toPath());
        if (lines.contains("To: " + recipient)) {
          lines.stream()
              .filter(line -> line.startsWith("Subject: "))
              .forEach(line -> actualSubjects.add(line.split(": ", 2)[1]));
        }
      }
      assertThat(actualSubjects).containsExactlyInAnyOrder(expectedSubjects);
    });
  }
}
