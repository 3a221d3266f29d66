package io.orderflow.cli.demo;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.cli.client.ApiClient;
import io.orderflow.cli.client.ApiRequest;
import io.orderflow.common.http.OpenTask;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Simulates the merchant, the risk reviewers and the suppliers, by polling the open tasks and
 * completing them.
 */
final class TaskSimulator {
  static final String ABSENT_SUPPLIER = "on-holiday";

  private final ApiClient apiClient;
  private final Consumer<OrderEvent> eventSink;
  private final Set<String> completedTaskIds = new HashSet<>();

  TaskSimulator(ApiClient apiClient, Consumer<OrderEvent> eventSink) {
    this.apiClient = apiClient;
    this.eventSink = eventSink;
  }

  /** Completes the due tasks of {@code orderIds}. Tasks of orders that the user adds stay open. */
  void completeDueTasks(Set<String> orderIds) {
    List<OpenTask> openTasks = apiClient.getAllItems(new ApiRequest("/api/tasks"), OpenTask.class);
    completedTaskIds.retainAll(
        openTasks.stream().map(OpenTask::taskId).collect(Collectors.toSet()));
    for (OpenTask task : openTasks) {
      if (orderIds.contains(task.orderId())
          && isSimulatedTask(task)
          && isDue(task)
          && completedTaskIds.add(task.taskId())) {
        String user = requireNonNullElse(task.agent(), requireNonNullElse(task.role(), "clerk"));
        eventSink.accept(
            new OrderEvent.CompleteTask(
                task.orderId(), null, task.taskId(), user, createTaskResult(task)));
      }
    }
  }

  private static boolean isSimulatedTask(OpenTask task) {
    return task.claimedBy() == null && !ABSENT_SUPPLIER.equals(task.agent());
  }

  private static boolean isDue(OpenTask task) {
    long delayMillis = 200L + Math.floorMod(task.taskId().hashCode(), 1000);
    return task.since().plusMillis(delayMillis).isBefore(Instant.now());
  }

  private static ObjectNode createTaskResult(OpenTask task) {
    JsonNode data = requireNonNullElse(task.data(), Json.createObject());
    return switch (requireNonNullElse(task.role(), "")) {
      case "risk" ->
          Json.createObject()
              .put(
                  "approved",
                  OrderScenario.of(data.path("order").asString("")) != OrderScenario.REJECTED);
      case "supplier" ->
          Json.createObject().put("tracking", "TRK%08X".formatted(task.taskId().hashCode()));
      default -> Json.createObject();
    };
  }
}
