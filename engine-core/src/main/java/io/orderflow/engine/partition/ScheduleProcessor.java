package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Strings;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.execution.OrderMessage;
import io.orderflow.engine.messaging.MessageSender;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.workflow.Schedule;
import io.orderflow.engine.workflow.Workflow;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Fires the schedules of the workflows whose names this partition owns, once for each due time. */
final class ScheduleProcessor {
  /** The next due time of a schedule. {@code dueMs} is null if the schedule will not fire again. */
  private record NextFireTime(@Nullable Long dueMs) {}

  /**
   * The workflows with a stored {@link WorkflowSchedules}, used to detect workflows whose schedules
   * were removed.
   */
  private record ScheduledWorkflows(TreeSet<String> workflows) {}

  /**
   * The schedules of one workflow, keyed by source text and by index among schedules with the same
   * text.
   */
  private record WorkflowSchedules(Map<String, NextFireTime> schedules) {}

  private final PartitionContext partitionContext;
  private final MessageSender messageSender;
  private final CachingStateStore store;
  private final InputBatch batch;
  private long nextDueMs = Long.MAX_VALUE;

  ScheduleProcessor(
      PartitionContext partitionContext,
      MessageSender messageSender,
      CachingStateStore store,
      InputBatch batch) {
    this.batch = batch;
    this.partitionContext = partitionContext;
    this.messageSender = messageSender;
    this.store = store;
  }

  /**
   * Returns whether a schedule is due at {@code time}, as of the last {@link #fireDueSchedules}.
   */
  boolean hasDueSchedule(Instant time) {
    return nextDueMs <= time.toEpochMilli();
  }

  /**
   * Starts the orders that were due before {@code watermark}, including those missed during an
   * outage.
   */
  void fireDueSchedules(Instant watermark, Instant now) {
    partitionContext.awaitDeployments();
    nextDueMs = Long.MAX_VALUE;
    TreeSet<String> ownedWorkflows = new TreeSet<>();
    for (Workflow workflow : partitionContext.getWorkflowProvider().getScheduledWorkflows()) {
      if (messageSender.isLocal(workflow.name())) {
        ownedWorkflows.add(workflow.name());
        // After an exception the due times stay as they were, so the next tick tries again.
        batch.submit(
            () -> "the schedules of " + Strings.quote(workflow.name()),
            () -> fireWorkflowSchedules(workflow, watermark, now));
      }
    }
    batch.submit(
        () -> "the list of scheduled workflows", () -> deleteObsoleteSchedules(ownedWorkflows));
  }

  /** Deletes the due times of the workflows that are not in {@code ownedWorkflows}. */
  private void deleteObsoleteSchedules(Set<String> ownedWorkflows) {
    ScheduledWorkflows previousState =
        requireNonNullElse(
            store.get(KeyPrefix.SCHEDULES.toKey(), ScheduledWorkflows.class),
            new ScheduledWorkflows(new TreeSet<>()));
    if (!previousState.workflows().equals(ownedWorkflows)) {
      previousState.workflows().stream()
          .filter(name -> !ownedWorkflows.contains(name))
          .forEach(name -> store.delete(createKey(name)));
      store.put(KeyPrefix.SCHEDULES.toKey(), new ScheduledWorkflows(new TreeSet<>(ownedWorkflows)));
    }
  }

  private void fireWorkflowSchedules(Workflow workflow, Instant watermark, Instant now) {
    WorkflowSchedules previousState =
        requireNonNullElse(
            store.get(createKey(workflow.name()), WorkflowSchedules.class),
            new WorkflowSchedules(Map.of()));
    Map<String, NextFireTime> updatedFireTimes = new TreeMap<>();
    for (int index = 0; index < workflow.schedules().size(); index++) {
      Schedule schedule = workflow.schedules().get(index);
      long duplicateIndex =
          workflow.schedules().subList(0, index).stream()
              .filter(earlierSchedule -> earlierSchedule.getSource().equals(schedule.getSource()))
              .count();
      String name = schedule.getSource() + "#" + duplicateIndex;
      NextFireTime nextFireTime =
          previousState.schedules().containsKey(name)
              ? previousState.schedules().get(name)
              : computeNextFireTime(schedule, now);
      while (nextFireTime.dueMs() != null && nextFireTime.dueMs() < watermark.toEpochMilli()) {
        Instant dueTime = Instant.ofEpochMilli(nextFireTime.dueMs());
        String orderId = workflow.name() + "@" + dueTime + (index == 0 ? "" : "#" + (index + 1));
        messageSender.send(
            orderId,
            new OrderMessage.StartOrder(
                orderId,
                workflow.name(),
                workflow.version(),
                schedule.variables(),
                nextFireTime.dueMs(),
                null,
                null,
                null));
        nextFireTime = computeNextFireTime(schedule, dueTime);
        if (partitionContext.isExpired()) {
          break;
        }
      }
      updatedFireTimes.put(name, nextFireTime);
      nextDueMs = Math.min(nextDueMs, requireNonNullElse(nextFireTime.dueMs(), Long.MAX_VALUE));
    }
    if (!updatedFireTimes.equals(previousState.schedules())) {
      store.put(createKey(workflow.name()), new WorkflowSchedules(updatedFireTimes));
    }
  }

  private static NextFireTime computeNextFireTime(Schedule schedule, Instant time) {
    return new NextFireTime(
        schedule.findNextFireTime(time).map(Instant::toEpochMilli).orElse(null));
  }

  private static StateKey createKey(String workflow) {
    return KeyPrefix.SCHEDULES.toKey().append(workflow);
  }
}
