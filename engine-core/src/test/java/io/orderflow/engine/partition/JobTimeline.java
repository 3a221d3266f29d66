package io.orderflow.engine.partition;

import io.orderflow.common.message.JobRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** What the workers of a simulation do and see, in order. It tells which jobs may be running. */
final class JobTimeline {
  static final Duration CANCEL_GRACE = Duration.ofSeconds(4);

  sealed interface Entry {}

  record Requested(JobRequest request, Instant time) implements Entry {}

  record Cancelled(String jobId, Instant time) implements Entry {}

  record Heartbeat(String jobId, Instant time) implements Entry {}

  record Answered(String jobId) implements Entry {}

  /** An operator has given up the protection of a run's jobs. */
  record Forced(String runId) implements Entry {}

  private final Map<String, JobRequest> runningJobs = new HashMap<>();
  private final Map<String, Instant> graceEnds = new HashMap<>();
  private final Set<String> forcedRunIds = new HashSet<>();
  private final List<String> overlaps = new ArrayList<>();

  private JobTimeline() {}

  /**
   * Returns the requests that were sent while a job of another key could be running in the same
   * group.
   */
  static List<String> findOverlaps(List<Entry> entries) {
    var timeline = new JobTimeline();
    entries.forEach(timeline::applyEntry);
    return timeline.overlaps;
  }

  private void applyEntry(Entry entry) {
    switch (entry) {
      case Requested(JobRequest request, Instant time) -> {
        runningJobs.values().stream()
            .filter(other -> isWithinGrace(other.jobId(), time) && isConflict(request, other))
            .forEach(other -> overlaps.add(request + " beside " + other));
        runningJobs.put(request.jobId(), request);
      }
      case Cancelled(String jobId, Instant time) -> graceEnds.put(jobId, time.plus(CANCEL_GRACE));
      case Heartbeat(String jobId, Instant time) ->
          graceEnds.computeIfPresent(
              jobId, (_, end) -> time.isBefore(end) ? time.plus(CANCEL_GRACE) : end);
      case Answered(String jobId) -> runningJobs.remove(jobId);
      case Forced(String runId) -> forcedRunIds.add(runId);
    }
  }

  private boolean isWithinGrace(String jobId, Instant time) {
    return time.isBefore(graceEnds.getOrDefault(jobId, Instant.MAX));
  }

  private boolean isConflict(JobRequest first, JobRequest second) {
    return !getPayload(first).path("key").equals(getPayload(second).path("key"))
        && !Collections.disjoint(listGates(first), listGates(second));
  }

  /** A child order's id starts with the run id of its parent. */
  private List<JsonNode> listGates(JobRequest request) {
    boolean forced =
        forcedRunIds.stream()
            .anyMatch(
                runId -> request.runId().equals(runId) || request.orderId().startsWith(runId));
    return forced ? List.of() : getPayload(request).path("gates").valueStream().toList();
  }

  private static JsonNode getPayload(JobRequest request) {
    return request.input() != null ? request.input() : request.variables();
  }
}
