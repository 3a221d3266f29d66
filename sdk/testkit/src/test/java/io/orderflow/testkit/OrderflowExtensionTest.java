package io.orderflow.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OrderflowTest(value = "../../examples/shop/live", start = "2027-01-31T08:00:00Z")
class OrderflowExtensionTest {
  private final WorkflowTestEngine constructorEngine;

  OrderflowExtensionTest(WorkflowTestEngine engine) {
    this.constructorEngine = engine;
  }

  @BeforeEach
  void stubJobs(WorkflowTestEngine engine) {
    engine.stubJob("sum-sales", JobStub.complete());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void eachTestHasOneNewEngine(int batch, WorkflowTestEngine engine) {
    assertThat(engine).isSameAs(constructorEngine);
    assertThat(engine.getOrders()).isEmpty();
    assertThat(engine.getCurrentTime()).hasToString("2027-01-31T08:00:00Z");

    engine.addOrder("a", "closing/sales", Map.of("batch", batch));
    assertThat(engine.getOrdersAtStep("close-batch")).containsExactly("a");
  }
}
