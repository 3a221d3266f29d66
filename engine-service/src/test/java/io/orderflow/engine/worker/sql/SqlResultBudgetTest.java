package io.orderflow.engine.worker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.engine.partition.TestEngine;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.testsupport.TestServers;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A statement commits if, and only if, the engine accepts its result. */
class SqlResultBudgetTest {
  private static final SqlSteps STEPS = new SqlSteps(TestServers.createDatabase());
  private static final int PADDING_BYTES = 300_000;
  private static final int REMAINING_BYTES =
      OrderLimits.DEFAULT.maxVariablesBytes() - PADDING_BYTES - "{'padding':'','out':''}".length();

  @BeforeEach
  void createTable() {
    STEPS.queryValue("drop table if exists stock; create table stock as select 0 n");
  }

  @AfterAll
  static void closeWorker() {
    STEPS.close();
  }

  @ParameterizedTest
  @CsvSource({"0, completed, 1", "1, too-large, 0"})
  void resultCountsWithOrderVariables(
      int excessBytes, String expectedOutcome, String expectedCount) {
    String outcome =
        runOrder(createStep("repeat('x', " + (REMAINING_BYTES + excessBytes) + ")", "out"));

    assertThat(outcome).contains(expectedOutcome);
    assertThat(STEPS.queryValue("select n from stock")).isEqualTo(expectedCount);
  }

  @Test
  void replacedVariableDoesNotCount() {
    assertThat(runOrder(createStep("repeat('x', 400000)", "padding"))).contains("completed");
  }

  @Test
  void foreachItemHasItsOwnBudget() {
    String steps =
        createStep("repeat('x', 400000)", "a") + ", " + createStep("repeat('x', 400000)", "b");

    assertThat(runOrder("{foreach: i, in: '[1]', steps: [" + steps + "]}")).contains("too-large");
    assertThat(STEPS.queryValue("select n from stock")).isEqualTo("1");
  }

  @Test
  void depthOfTargetVariableCounts() {
    String nested = "concat(repeat('[', 58), repeat(']', 58))::json";

    assertThat(runOrder(createStep(nested, "a.b.c.d.e.f.g.h"))).contains("too-large");
    assertThat(STEPS.queryValue("select n from stock")).isEqualTo("0");
  }

  private static String createStep(String returningExpression, String into) {
    return "{sql: \"update stock set n = n + 1 returning %s\", into: %s, as: value}"
        .formatted(returningExpression, into);
  }

  private static String runOrder(String step) {
    return TestEngine.createEngine("steps: [" + step + "]")
        .addOrder("order", Json.createObject().put("padding", "p".repeat(PADDING_BYTES)))
        .respondToAllJobs(STEPS.worker::handleRequest)
        .getOutcome("order");
  }
}
