package io.orderflow.latecomer.detector;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.alert.Latecomer.WaitLocation;
import io.orderflow.latecomer.rule.AverageDuration;
import io.orderflow.latecomer.rule.LatenessResult;
import io.orderflow.latecomer.rule.StartTime;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run that has started and not ended. Its open steps are stored under separate keys. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonPropertyOrder({
  "orderId",
  "runId",
  "workflow",
  "planDay",
  "start",
  "seq",
  "lastStepNumber",
  "suspended",
  "missedTransitions",
  "alertedChecks",
  "cancelledLocations",
  "terminating",
  "terminationEventId"
})
final class OpenRun {
  final String orderId;
  final String runId;
  final String workflow;
  final LocalDate planDay;
  final StartTime start;
  long seq;
  long lastStepNumber;
  boolean suspended;

  /** True if transitions were skipped, or retention deleted them before they were read. */
  boolean missedTransitions;

  /** The names of the checks that have sent an alert for this run. */
  List<String> alertedChecks = new ArrayList<>();

  /**
   * The wait locations of the steps cancelled last. A delete cancels the open steps first, and the
   * deletion alert must still report them.
   */
  List<WaitLocation> cancelledLocations = new ArrayList<>();

  /** True after {@code order.terminating}. No check alerts on or deletes such a run. */
  boolean terminating;

  /** The id of the event that {@code order.terminating} answered. */
  @Nullable String terminationEventId;

  @JsonCreator
  OpenRun(String orderId, String runId, String workflow, LocalDate planDay, StartTime start) {
    this.orderId = orderId;
    this.runId = runId;
    this.workflow = workflow;
    this.planDay = planDay;
    this.start = start;
  }

  Latecomer toLatecomer(LatenessResult lateness, Stream<WaitLocation> waitLocations) {
    Stream<WaitLocation> suspension =
        suspended
            ? Stream.of(new WaitLocation(null, WaitLocation.SUSPENDED, null))
            : Stream.empty();
    AverageDuration average = lateness.average();
    return new Latecomer(
        orderId,
        runId,
        workflow,
        lateness.checkName(),
        Instant.ofEpochMilli(start.wallClockMs()),
        planDay,
        lateness.durationMs(),
        average == null ? null : average.durationMs(),
        average == null ? 0 : average.sampleCount(),
        lateness.excessMs(),
        lateness.computeExcessPercent(),
        lateness.pastPlanDay(),
        suspended,
        Stream.concat(suspension, waitLocations.map(OpenStep::sanitize))
            .distinct()
            .limit(Latecomer.MAX_WAIT_LOCATIONS)
            .toList());
  }
}
