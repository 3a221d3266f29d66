package io.orderflow.latecomer.detector;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.latecomer.rule.EngineClock;
import java.util.List;
import java.util.Set;

/**
 * A partition's response to a {@link PartitionCheckRequest}.
 *
 * @param syncSessions the sessions at which the returned latecomers wait
 * @param deleteRequested the ids of the runs for which a delete was requested
 * @param hasPendingActions true if the limit on alerts or deletes for one execution was reached
 */
public record PartitionCheckResult(
    EngineClock clock,
    long total,
    List<Latecomer> latecomers,
    Set<SyncSession> syncSessions,
    List<String> deleteRequested,
    @JsonProperty("unfinished") boolean hasPendingActions) {}
