package io.orderflow.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One attempt of a job, or one task.
 *
 * @param start its {@code step.started} transition
 * @param request null for a task
 */
record Attempt(OrderHistory order, Transition.OfStep start, @Nullable JobRequest request) {
  private static final String USER = "tester";

  boolean hasName(String name) {
    return name.equals(start.execution().step()) || name.equals(start.execution().job());
  }

  boolean isOpen() {
    return order.isAttemptOpen(start);
  }

  /** Returns the event that sends {@code response}, or empty if there is nothing to send. */
  Optional<OrderEvent> createEvent(JobStub.Response response) {
    return switch (response) {
      case JobStub.NoResponse _ -> Optional.empty();
      case JobStub.Completion(ObjectNode variables) ->
          Optional.of(
              request != null ? request.createCompleteEvent(variables) : completeTask(variables));
      case JobStub.JobFailure failure -> {
        if (request == null) {
          throw new AssertionError(
              Strings.quote(start.execution().step()) + " is a task, which cannot fail.");
        }
        yield Optional.of(
            request
                .createFailEvent(failure.code(), failure.message(), failure.retry())
                .withRetryAfter(failure.retryAfter()));
      }
    };
  }

  private OrderEvent completeTask(ObjectNode variables) {
    Transition.Task task = requireNonNull(start.task());
    return new OrderEvent.CompleteTask(
        order.getOrderId(), null, task.taskId(), requireNonNullElse(task.agent(), USER), variables);
  }
}
