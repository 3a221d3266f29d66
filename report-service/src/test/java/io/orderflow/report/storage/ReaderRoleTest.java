package io.orderflow.report.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.TransitionType;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import java.time.Instant;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ReaderRoleTest {
  private static final String SECRET = "4111-1111";

  @Test
  void readerSeesNoVariableValueUntilItIsGrantedAccess() {
    try (var database = new ReportDatabase()) {
      var error = new Failure("expression", "'" + SECRET + "' is not a number");
      database.writeBatch(
          createRun("failed")
              .startStep("pay", "job")
              .withReport("worker", SECRET)
              .waitAtStep("pay", "job", "retry", "soon", error)
              .startStep("pay", "job")
              .withReport("worker", SECRET)
              .endStep("pay", TransitionType.STEP_FAILED, error)
              .endOrder(TransitionType.ORDER_FAILED, error),
          createRun("waiting").waitAtStep("gate", "group", "group", SECRET, null),
          createRun("suspended")
              .waitAtStep("gate", "group", "group", SECRET, null)
              .addOrderTransition(TransitionType.ORDER_SUSPENDED, error),
          createRun("stopped").waitAtStep("pay", "job", "stopped-job", "pay", null),
          createRun("task").startStep("approve", "task"));
      database.executeSql(
          """
          update orderflow_open_tasks set label = '%1$s', agent = '%1$s', data = '"%1$s"';
          update orderflow_open_steps set group_key = '%1$s' where kind = 'group'\
          """
              .formatted(SECRET));
      List<String> sensitiveColumns =
          List.of("agent", "data", "error_text", "group_key", "label", "waiting_on");

      assertThat(findColumnsContaining(database, "none", SECRET)).isEqualTo(sensitiveColumns);
      assertThat(findColumnsContaining(database, "orderflow_reader", SECRET)).isEmpty();
      assertThat(findColumnsContaining(database, "orderflow_reader", "pay")).contains("waiting_on");
      database.executeSql("grant select on orderflow_variable_access to orderflow_reader");
      assertThat(findColumnsContaining(database, "orderflow_reader", SECRET))
          .isEqualTo(sensitiveColumns);
    }
  }

  private static TransitionSequenceBuilder createRun(String orderId) {
    return new TransitionSequenceBuilder("shop", orderId, Instant.EPOCH)
        .withVariables(Json.createObject().put("card", SECRET))
        .startOrder();
  }

  /** Searches all report views as {@code role}, where {@code none} is the owner of the tables. */
  private static List<String> findColumnsContaining(
      ReportDatabase database, String role, String text) {
    List<String> views =
        database.queryRows("select viewname from pg_views where viewname like 'report%'");
    return database.transactionRunner.runReadOnly(sql -> {
      sql.execute("set local role " + role);
      var columns = new TreeSet<String>();
      for (String view : views) {
        columns.addAll(
            sql.fetch(
                    "select key from "
                        + view
                        + " r, json_each_text(to_json(r)) where strpos(value, ?) > 0",
                    text)
                .getValues(0, String.class));
      }
      return List.copyOf(columns);
    });
  }
}
