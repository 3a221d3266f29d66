package io.orderflow.latecomer.detector;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.latecomer.rule.AverageDuration;
import io.orderflow.latecomer.rule.RunDuration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The most recent run durations of each workflow: those of this partition, and those published by
 * all partitions.
 */
final class RunDurationHistory {
  private record RecentDurations(
      String workflow, @JsonProperty("lifetimes") ArrayDeque<RunDuration> durations) {}

  private final DetectorContext detectorContext;
  private final TypedStateStore store;
  private final int historySize;
  private final Map<String, RecentDurations> localDurations = new HashMap<>();
  private final Set<String> dirtyWorkflows = new LinkedHashSet<>();
  private final Set<String> unpublishedWorkflows = new LinkedHashSet<>();

  RunDurationHistory(DetectorContext detectorContext, TypedStateStore store, int historySize) {
    this.detectorContext = detectorContext;
    this.store = store;
    this.historySize = historySize;
    store
        .getAllByPrefix(KeyPrefix.DURATIONS.toKey(), RecentDurations.class)
        .forEach(
            recentDurations -> localDurations.put(recentDurations.workflow(), recentDurations));
    // The previous owner of the partition may have stored durations and stopped before publishing
    // them.
    unpublishedWorkflows.addAll(localDurations.keySet());
  }

  void addDuration(String workflow, RunDuration duration) {
    Deque<RunDuration> durations =
        localDurations
            .computeIfAbsent(
                workflow, workflowName -> new RecentDurations(workflowName, new ArrayDeque<>()))
            .durations();
    durations.addLast(duration);
    while (durations.size() > historySize) {
      durations.removeFirst();
    }
    dirtyWorkflows.add(workflow);
    unpublishedWorkflows.add(workflow);
  }

  void flush() {
    dirtyWorkflows.forEach(workflow ->
        store.put(
            KeyPrefix.DURATIONS.toKey().append(workflow),
            requireNonNull(localDurations.get(workflow))));
    dirtyWorkflows.clear();
  }

  /**
   * Publishes one record for each workflow with new durations, however many of its runs have
   * completed.
   */
  void publishDurations() {
    unpublishedWorkflows.forEach(workflow ->
        detectorContext.publishDurations(
            workflow, TypedStateStore.encode(requireNonNull(localDurations.get(workflow)))));
    unpublishedWorkflows.clear();
  }

  @Nullable AverageDuration computeAverage(String workflow, int predecessors) {
    return AverageDuration.ofLast(
        predecessors,
        detectorContext.getPublishedDurations(workflow).stream()
            .map(
                encodedDurations -> TypedStateStore.decode(encodedDurations, RecentDurations.class))
            .filter(durations -> durations.workflow().equals(workflow))
            .flatMap(durations -> durations.durations().stream())
            .toList());
  }

  static boolean isValid(byte[] encodedDurations) {
    try {
      RecentDurations durations = TypedStateStore.decode(encodedDurations, RecentDurations.class);
      durations.durations().forEach(it -> RecordValidator.validateDuration(it.durationMs()));
      return durations.workflow() != null;
    } catch (RuntimeException _) {
      return false;
    }
  }
}
