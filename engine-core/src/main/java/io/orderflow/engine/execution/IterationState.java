package io.orderflow.engine.execution;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.engine.frames.Frame;
import io.orderflow.engine.variables.VariableUpdate;
import java.util.List;

/** The state of one {@code foreach} iteration. Its fields are a stored format. */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@SuppressWarnings("NullAway.Init")
final class IterationState {
  /** {@code parentScopeId} and {@code parentFrameId} identify the {@code foreach} frame. */
  @JsonProperty("parentScope")
  long parentScopeId;

  @JsonProperty("parentFrame")
  long parentFrameId;

  /**
   * The loop variable and the updates by the iteration's steps, visible only within the iteration.
   */
  @JsonProperty("writes")
  List<VariableUpdate> updates;

  /**
   * The root frame. Its {@code id} is the iteration's scope id, and its {@code childIndex} is the
   * item's index.
   */
  Frame<?> body;

  /** Identifies the item's original value in idempotency keys. */
  long itemHash;
}
