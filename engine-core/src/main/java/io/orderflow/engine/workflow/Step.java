package io.orderflow.engine.workflow;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A step: its action, timeout and failure handling.
 *
 * @param id unique among the reported steps of the workflow; it also identifies a group's lock
 * @param reported whether the step emits transitions
 * @param timeout applies to each attempt
 * @param cancelGrace how long a cancelled job in this step is awaited; null to inherit it
 */
public record Step(
    String id,
    boolean reported,
    Action action,
    @Nullable Duration timeout,
    RetryPolicy retryPolicy,
    boolean suspendOnFailure,
    @Nullable Duration cancelGrace) {
  public static final Duration DEFAULT_CANCEL_GRACE = Duration.ofSeconds(30);

  /** Creates a step that inherits its {@code cancelGrace}. */
  public Step(
      String id,
      boolean reported,
      Action action,
      @Nullable Duration timeout,
      RetryPolicy retryPolicy,
      boolean suspendOnFailure) {
    this(id, reported, action, timeout, retryPolicy, suspendOnFailure, null);
  }

  /** Wraps {@code steps} in a sequence step that emits no transitions itself. */
  public static Step createBlock(List<Step> steps) {
    return new Step("", false, new Action.Sequence(steps), null, RetryPolicy.NONE, false);
  }

  /** Returns this step and all its descendants, in pre-order. */
  public Stream<Step> flatten() {
    return Stream.concat(Stream.of(this), action.children().stream().flatMap(Step::flatten));
  }
}
