package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.frames.Frame;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.variables.PredefinedVariables;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** The state of a live order. Its fields are a stored format. */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@SuppressWarnings("NullAway.Init")
final class OrderState implements PredefinedVariables {
  String orderId;
  String runId;
  String workflow;
  String version;

  /** The run name that the producer supplied. */
  @Nullable String run;

  long planEpochDay;
  @Nullable Long scheduledForMs;

  /** Null until the order has started. */
  @Nullable Long startedMs;

  boolean suspended;

  @JsonProperty("lineage")
  @Nullable ParentInfo parentInfo;

  /** The id of the {@code RecursionCounter} that counts this order as a member. */
  @JsonProperty("recursion")
  @Nullable String recursionId;

  /**
   * Null if the variables are large. They are then stored under a separate key, so that each step
   * does not rewrite them.
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @Nullable ObjectNode variables;

  Frame<?> root;

  long lastSeq;

  @JsonProperty("lastStepNo")
  long lastStepNumber;

  @JsonProperty("lastFrameNo")
  long lastFrameId;

  @JsonProperty("openItems")
  int openIterationCount;

  /**
   * {@code waitCount} is the number of completed waits for external input. {@code idleStepCount} is
   * the number of steps started since the last one.
   */
  @JsonProperty("waits")
  long waitCount;

  @JsonProperty("idleSteps")
  int idleStepCount;

  /** Whether the {@code SignalStore} may contain entries for this run. */
  boolean hasSignals;

  /**
   * Non-null while the order is terminating: it has been told to end, and awaits cancelled work.
   */
  @Nullable Termination termination;

  /** The number of entries in the {@code CancelledWorkStore}. */
  int cancelledWorkCount;

  /** See {@link IdempotencyKeys}. */
  @JsonProperty("keys")
  int keyFormat;

  /** The idempotency key of the step that started this order, or null if no step did. */
  @Nullable String keyScope;

  /** Whether a calling order holds a group lock on behalf of this order's jobs. */
  boolean protectedByCaller;

  /** The {@code cancel-grace} of the calling step, if it has one. */
  @Nullable Long cancelGraceMs;

  static StateKey createKey(String orderId) {
    return KeyPrefix.ORDER.toKey().append(orderId);
  }

  LocalDate getPlanDay() {
    return LocalDate.ofEpochDay(planEpochDay);
  }

  /** Copies the parent, the recursion, the plan day and the job settings from {@code start}. */
  void inheritFrom(OrderMessage.StartOrder start) {
    parentInfo = start.parentInfo();
    recursionId = parentInfo == null ? null : parentInfo.recursionId();
    planEpochDay = requireNonNullElse(start.planEpochDay(), planEpochDay);
    OrderMessage.JobSettings jobSettings = start.jobSettings();
    if (jobSettings != null) {
      keyScope = jobSettings.keyScope();
      protectedByCaller = jobSettings.protectedByCaller();
      cancelGraceMs = jobSettings.cancelGraceMs();
    }
  }

  @Override
  public @Nullable JsonNode findPredefinedVariable(String name) {
    return switch (name) {
      case "orderId" -> StringNode.valueOf(orderId);
      case "workflow" -> StringNode.valueOf(workflow);
      case "planDay" -> StringNode.valueOf(getPlanDay().toString());
      default -> null;
    };
  }
}
