package com.example.greeter;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.orderflow.testkit.JobStub;
import io.orderflow.testkit.OrderHistory;
import io.orderflow.testkit.OrderflowTest;
import io.orderflow.testkit.WorkflowTestEngine;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs the workflows of the given directory on the real engine, in memory and in virtual time. */
@OrderflowTest("../live")
class GreetingWorkflowTest {
  @Test
  void orderCompletesWithResultOfSlowJob(WorkflowTestEngine engine) {
    var result = new GreetWorker.Result("Hello, World");
    engine.stubJob("greet", JobStub.complete(result).after(Duration.ofHours(2)));

    engine.addOrder("A1", "greeting", Map.of("name", "World"));
    assertEquals("running", engine.getOrder("A1").getState());

    OrderHistory order = engine.advanceTime(Duration.ofHours(2)).getOrder("A1");
    assertEquals("completed", order.getState());
    assertEquals("Hello, World", order.getVariables().get("greeting").asString());
  }

  @Test
  void orderFailsWithCodeOfFailedJob(WorkflowTestEngine engine) {
    engine.stubJob("greet", JobStub.fail("blank-name"));

    engine.addOrder("A1", "greeting", Map.of("name", " "));

    assertEquals("blank-name", engine.getOrder("A1").findError().orElseThrow().code());
  }
}
