package io.orderflow.common.message;

import static java.util.Objects.requireNonNullElse;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A state change of an order, a step or a job. {@link TransitionCodec} flattens its parts into one
 * JSON object.
 */
public sealed interface Transition {
  TransitionType type();

  Instant at();

  /** The id of the event that caused this transition, if any. */
  @Nullable String eventId();

  /** Returns the Kafka record key. */
  String toRecordKey();

  /** One execution of an order on one version of a workflow. */
  record Run(String orderId, String runId, String workflow, String version) {}

  /** A transition of a run. {@code seq} numbers a run's transitions without gaps. */
  sealed interface OfRun extends Transition {
    Run run();

    long seq();

    @Override
    default String toRecordKey() {
      return run().orderId();
    }
  }

  /**
   * An {@code order.*} transition.
   *
   * @param error the failure of the order, or of the step that suspended it
   * @param reason the reason of a cancel or delete
   * @param name the signal name
   * @param parentOrderId the order whose {@code call} or {@code add-order} step started this one
   */
  record OfOrder(
      TransitionType type,
      Run run,
      long seq,
      Instant at,
      @Nullable String eventId,
      @Nullable ObjectNode variables,
      @Nullable LocalDate planDay,
      @Nullable Instant scheduledFor,
      @Nullable Long durationMs,
      @Nullable Failure error,
      @Nullable String reason,
      @Nullable String name,
      @Nullable String parentOrderId)
      implements OfRun {}

  /**
   * A {@code step.*} or {@code task.*} transition.
   *
   * @param durationMs for an ended step, the time since its first transition
   * @param variables on {@code step.completed}, the variables that a worker or a user wrote
   */
  record OfStep(
      TransitionType type,
      Run run,
      long seq,
      Instant at,
      @Nullable String eventId,
      Execution execution,
      @Nullable Long durationMs,
      @Nullable Failure error,
      @Nullable Wait waiting,
      @Nullable Task task,
      @Nullable ObjectNode variables,
      @Nullable AttemptReport report)
      implements OfRun {}

  /** A job was stopped or unstopped for all orders. */
  record OfJob(TransitionType type, String job, Instant at, @Nullable String eventId)
      implements Transition {
    @Override
    public String toRecordKey() {
      return job;
    }
  }

  /**
   * The engine has applied {@code queue.redeliver}, or with no {@code queue}, {@code gaps.accept}.
   */
  record OfRecovery(
      TransitionType type, @Nullable String queue, Instant at, @Nullable String eventId)
      implements Transition {
    @Override
    public String toRecordKey() {
      return requireNonNullElse(queue, OrderEvent.AcceptGaps.KEY);
    }
  }

  /**
   * One execution of a step.
   *
   * @param kind the step's keyword, such as {@code job} or {@code sync}
   * @param index the zero-based index of the innermost {@code foreach} item
   */
  record Execution(
      String step,
      String kind,
      long stepNumber,
      @Nullable String job,
      @Nullable Integer attempt,
      @Nullable Integer index,
      @Nullable String groupKey) {}

  /**
   * The reason why a step waits.
   *
   * @param on the group key, the sync name or the stopped job; for a retry, its due time
   * @param session the session of a sync step
   * @param needs for a sync step, the required number of orders by workflow
   */
  @Schema(name = "io.orderflow.common.message.Transition.Wait")
  record Wait(
      String reason, String on, @Nullable String session, @Nullable Map<String, Integer> needs) {
    public static final String GROUP = "group";
    public static final String SYNC = "sync";
    public static final String STOPPED_JOB = "stopped-job";
    public static final String RETRY = "retry";

    public static Wait of(String reason, String on) {
      return new Wait(reason, on, null, null);
    }
  }

  /**
   * The task fields of a transition. {@code step.started} has the full description; later
   * transitions have only {@code taskId} and {@code user}.
   */
  record Task(
      String taskId,
      @Nullable String label,
      @Nullable String role,
      @Nullable String agent,
      @Nullable JsonNode data,
      @Nullable List<TaskField> fields,
      @Nullable String user) {
    public static Task ofUserAction(String taskId, String user) {
      return new Task(taskId, null, null, null, null, null, user);
    }
  }
}
