package io.orderflow.engine.frames;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.common.hash.Hashing;
import io.orderflow.common.message.AttemptReport;
import io.orderflow.common.message.Durations;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.timer.TimerService;
import io.orderflow.engine.variables.CopyOnWriteVariables;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.variables.VariableUpdate;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One execution of a step. This base class implements attempts, the timeout and step termination.
 * Non-transient fields are a stored format.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_ARRAY)
@JsonSubTypes({
  @JsonSubTypes.Type(value = JobFrame.class, name = "job"),
  @JsonSubTypes.Type(value = TaskFrame.class, name = "task"),
  @JsonSubTypes.Type(value = AssignFrame.class, name = "set"),
  @JsonSubTypes.Type(value = IfFrame.class, name = "if"),
  @JsonSubTypes.Type(value = SequenceFrame.class, name = "steps"),
  @JsonSubTypes.Type(value = ParallelFrame.class, name = "parallel"),
  @JsonSubTypes.Type(value = ForEachFrame.class, name = "foreach"),
  @JsonSubTypes.Type(value = RepeatFrame.class, name = "repeat"),
  @JsonSubTypes.Type(value = GraphFrame.class, name = "graph"),
  @JsonSubTypes.Type(value = GroupFrame.class, name = "group"),
  @JsonSubTypes.Type(value = SyncFrame.class, name = "sync"),
  @JsonSubTypes.Type(value = AwaitFrame.class, name = "await"),
  @JsonSubTypes.Type(value = SleepFrame.class, name = "sleep"),
  @JsonSubTypes.Type(value = CallFrame.class, name = "call"),
  @JsonSubTypes.Type(value = AddOrderFrame.class, name = "add-order"),
  @JsonSubTypes.Type(value = TryFrame.class, name = "try"),
  @JsonSubTypes.Type(value = FailFrame.class, name = "fail"),
  @JsonSubTypes.Type(value = NoopFrame.class, name = "noop")
})
@JsonAutoDetect(getterVisibility = JsonAutoDetect.Visibility.NONE)
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@SuppressWarnings("NullAway.Init")
public abstract class Frame<A extends Action> {

  /** How an attempt ends once its cancelled work has stopped. */
  private record PendingEnd(boolean cancelled, @Nullable Failure failure) {
    static final PendingEnd COMPLETED = new PendingEnd(false, null);
    static final PendingEnd CANCELLED = new PendingEnd(true, null);
  }

  @JsonProperty("no")
  long id;

  /** The index among the parent's children. Under a loop, it is the iteration index. */
  @JsonProperty("slot")
  int childIndex;

  int failedAttempts;

  @JsonProperty("round")
  int epoch;

  /** Whether an attempt is in progress. */
  boolean active;

  /** Whether the frame has work to execute as soon as the order can run. */
  @JsonProperty("due")
  boolean ready;

  /** Whether a waiting or started transition has been emitted for the current attempt. */
  @JsonProperty("announced")
  boolean attemptReported;

  /** {@code stepNumber} and {@code sinceMs} are 0 until the step's first transition. */
  @JsonProperty("stepNo")
  long stepNumber;

  long sinceMs;

  /**
   * Lets {@code RawOrder} report the step, and name a group's gate, without the workflow. Null
   * before the step's first transition, and in frames that the first release stored.
   */
  @Nullable String stepId;

  /** The timeout timer if the frame is active, or else the timer of its next attempt. */
  TimerService.@Nullable Timer timer;

  /** The number of cancelled jobs and child orders that this frame holds until they stop. */
  int cancelledWorkCount;

  /** Non-null while the attempt's end waits for cancelled work, of this frame or a descendant. */
  private @Nullable PendingEnd pendingEnd;

  LinkedHashSet<Frame<?>> children = new LinkedHashSet<>();

  transient Step step;
  transient @Nullable Frame<?> parent;
  transient long scopeId;
  transient boolean ended;

  /** The open frames below the root frame of this scope. All frames in the scope share this map. */
  private transient Map<Long, Frame<?>> framesById;

  /**
   * Starts an attempt. It must initialize all state, because the frame may have had earlier
   * attempts.
   */
  abstract void onStart(FrameContext context);

  /** Continues the attempt after {@code FrameContext.scheduleFrame}. */
  void onContinue(FrameContext context) {}

  /** Handles a {@code WAIT_ENDED} notification. */
  void onWaitEnded(FrameContext context) {}

  void onQueued(FrameContext context) {}

  /** Emits the first transition of an attempt that fails before it has been reported. */
  void reportAttempt(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
  }

  /** Records that {@code child} has ended. Any resulting work belongs in {@link #onContinue}. */
  void onChildEnded(FrameContext context, Frame<?> child, @Nullable Failure failure) {}

  /**
   * Releases what the attempt holds outside the order, such as locks and queue entries, however the
   * attempt ended.
   */
  void releaseResources(FrameContext context) {}

  /** Records that {@code child}, which was cancelled, has ended. */
  void onChildCancelled(Frame<?> child) {}

  /** Handles a {@code RUN_TIMEOUT} notification. */
  void onRunTimeout(FrameContext context) {}

  /**
   * Cancels what the attempt has running: by default its child steps. It may be called repeatedly.
   */
  void cancelWork(FrameContext context, CancelReason reason) {
    for (Frame<?> child : getOpenChildren(context)) {
      child.cancelStep(context, reason);
    }
  }

  /** Whether {@link #cancelWork} would have to await a job or a child order of this very frame. */
  boolean hasProtectedWork(FrameContext context) {
    return false;
  }

  /** Whether this frame holds something, such as a lock, that the jobs inside it rely on. */
  boolean protectsJobs() {
    return false;
  }

  boolean hasOpenChildren() {
    return !children.isEmpty();
  }

  /** Returns the worker's report for the next transition, and clears it. */
  @Nullable AttemptReport takeAttemptReport() {
    return null;
  }

  public void onSuspend(FrameContext context) {}

  public void onResume(FrameContext context) {}

  /** Repeats the internal messages that the attempt waits on, after a gap in the engine's input. */
  public void resendMessages(FrameContext context) {}

  /** Handles the reply that the barrier does not have this attempt as a waiter. */
  void onNotRegistered(FrameContext context) {}

  /**
   * Modifies the variables visible to nested steps, or those in their job requests if {@code
   * forRequest} is true.
   */
  public void overlayVariables(CopyOnWriteVariables workingCopy, boolean forRequest) {}

  /** Throws {@code StepFailedException} if a nested step is not allowed to make {@code updates}. */
  public void validateUpdates(List<VariableUpdate> updates, ObjectNode previousVariables) {}

  public Step getChildStep(int index) {
    return getAction().children().get(index);
  }

  public List<Frame<?>> getOpenChildren(FrameContext context) {
    return List.copyOf(children);
  }

  @Nullable String getJobName() {
    return null;
  }

  public final Step getStep() {
    return step;
  }

  public final long getId() {
    return id;
  }

  public final long getScopeId() {
    return scopeId;
  }

  public final int getChildIndex() {
    return childIndex;
  }

  public final int getEpoch() {
    return epoch;
  }

  public final @Nullable Frame<?> getParent() {
    return parent;
  }

  public final TimerService.@Nullable Timer getTimer() {
    return timer;
  }

  public final boolean isActive() {
    return active;
  }

  public final boolean isReady() {
    return ready && !ended;
  }

  public final void markReady() {
    ready = true;
  }

  /** Whether this is the root frame of a {@code foreach} iteration. */
  public final boolean isIterationRoot() {
    return scopeId == id;
  }

  /** Starts the next attempt at {@code dueTime}. */
  public final void scheduleAttempt(FrameContext context, Instant dueTime) {
    timer = context.scheduleNotification(this, dueTime, FrameNotification.Type.START_ATTEMPT);
  }

  @Nullable String getGroupKey() {
    return null;
  }

  @SuppressWarnings("unchecked") // FrameFactory pairs each action with its frame.
  final A getAction() {
    return (A) step.action();
  }

  /**
   * Restores the transient fields of this frame and its descendants, unless they are still valid.
   */
  @SuppressWarnings("ReferenceEquality") // Comparing steps by value would walk the whole workflow.
  public final void restoreLinks(Step newStep, @Nullable Frame<?> newParent, long newScopeId) {
    if (step == newStep && parent == newParent) {
      return;
    }
    step = newStep;
    parent = newParent;
    scopeId = newScopeId;
    if (framesById == null) {
      framesById = (newParent == null || newScopeId == id) ? new HashMap<>() : newParent.framesById;
    }
    for (Frame<?> child : children) {
      child.restoreLinks(getChildStep(child.childIndex), this, newScopeId);
      framesById.put(child.id, child);
    }
  }

  /** Returns the open frame with {@code frameId}, or null. Call it on the root frame of a scope. */
  public final @Nullable Frame<?> findFrame(long frameId) {
    return frameId == id ? this : framesById.get(frameId);
  }

  final Frame<?> startChild(FrameContext context, int index) {
    Frame<?> child =
        FrameFactory.createFrame(
            getChildStep(index), context.allocateFrameIds(1), index, this, scopeId);
    children.add(child);
    framesById.put(child.id, child);
    context.scheduleFrame(child);
    return child;
  }

  /** Removes this frame from the tree. */
  private void detach(FrameContext context) {
    ended = true;
    if (isIterationRoot()) {
      context.getIterations().removeIteration(scopeId);
    } else if (parent != null) {
      parent.children.remove(this);
      framesById.remove(id);
      context.markDirty(this);
    }
  }

  /** Starts an attempt, or continues the active one. */
  public final void execute(FrameContext context) {
    ready = false;
    runOrFail(
        context,
        () -> {
          if (active) {
            onContinue(context);
          } else {
            active = true;
            epoch++;
            scheduleTimeout(context);
            onStart(context);
          }
        });
  }

  public final void handleNotification(FrameContext context, FrameNotification notification) {
    boolean isCurrentAttempt = active && notification.frameRef().epoch() == epoch;
    switch (notification.type()) {
      case WAIT_ENDED -> {
        if (isCurrentAttempt) {
          runOrFail(context, () -> onWaitEnded(context));
        }
      }
      case QUEUED -> {
        if (isCurrentAttempt) {
          onQueued(context);
        }
      }
      case NOT_REGISTERED -> {
        if (isCurrentAttempt) {
          onNotRegistered(context);
        }
      }
      case CONTINUE -> {
        if (ready) {
          context.scheduleFrame(this);
        }
      }
      case START_ATTEMPT -> {
        timer = null;
        if (failedAttempts > 0 && step.retryPolicy().computeDelay(failedAttempts).isPositive()) {
          context.recordWait();
        }
        context.scheduleFrame(this);
      }
      case TIMEOUT -> {
        timer = null;
        failWithTimeout(context, Durations.format(requireNonNull(step.timeout())));
      }
      case RUN_TIMEOUT -> {
        if (isCurrentAttempt) {
          onRunTimeout(context);
        }
      }
    }
  }

  final void failWithTimeout(FrameContext context, String limitDescription) {
    context.recordWait();
    failStep(
        context,
        new Failure(
            "timeout",
            "Step " + Strings.quote(step.id()) + " did not end within " + limitDescription + "."));
  }

  /** Runs {@code work}, and fails the step if it throws {@code StepFailedException}. */
  final void runOrFail(FrameContext context, Runnable work) {
    Failure failure = StepFailedException.catchFailure(work);
    if (failure != null) {
      failStep(context, failure);
    }
  }

  final void scheduleTimeout(FrameContext context) {
    Duration timeout = step.timeout();
    if (timeout != null) {
      timer =
          context.scheduleNotification(
              this, context.getNow().plus(timeout), FrameNotification.Type.TIMEOUT);
    }
  }

  final void cancelTimer(FrameContext context) {
    context.cancelTimer(timer);
    timer = null;
  }

  final void completeStep(FrameContext context) {
    completeStep(context, null, null);
  }

  /** Completes the step with the {@code result} of a job, task or signal. */
  final void completeStep(
      FrameContext context, @Nullable ObjectNode result, Transition.@Nullable Task task) {
    if (tryEndAttempt(context, PendingEnd.COMPLETED)) {
      context.getEmitter().emitStepCompleted(this, result, task);
      notifyParent(context, null);
    }
  }

  /** Completes the step if {@code failure} is null, and otherwise fails it. */
  final void endStep(FrameContext context, @Nullable Failure failure) {
    if (failure == null) {
      completeStep(context);
    } else {
      failStep(context, failure);
    }
  }

  final void failStep(FrameContext context, Failure failure) {
    failStep(context, failure, true, null);
  }

  /**
   * Fails the attempt. Unless it is null, {@code retryAfter} replaces the delay of the next
   * attempt.
   */
  final void failStep(
      FrameContext context, Failure failure, boolean retryable, @Nullable Duration retryAfter) {
    if (!attemptReported) {
      reportAttempt(context);
    }
    if (active) {
      cancelWork(
          context,
          failure.code().equals("timeout") ? CancelReason.TIMEOUT : CancelReason.STEP_FAILED);
    }
    if (!tryEndAttempt(context, new PendingEnd(false, failure))) {
      return;
    }
    if (retryable
        && step.retryPolicy().isRetryable(failure.code())
        && failedAttempts + 1 < step.retryPolicy().maxAttempts()) {
      Instant nextAttemptTime =
          context.getNow().plus(retryAfter != null ? retryAfter : computeRetryDelay(context));
      context.getEmitter().emitStepRetrying(this, failure, nextAttemptTime);
      failedAttempts++;
      attemptReported = false;
      scheduleAttempt(context, nextAttemptTime);
      return;
    }
    context.getEmitter().emitStepFailed(this, failure);
    if (step.suspendOnFailure()) {
      failedAttempts = 0;
      stepNumber = 0;
      attemptReported = false;
      context.suspendOrder(failure);
      context.scheduleFrame(this);
    } else {
      notifyParent(context, failure);
    }
  }

  /** Fails a step that must not run at all, so neither retry nor suspend-on-failure applies. */
  final void failWithoutRetry(FrameContext context, Failure failure) {
    context.getEmitter().emitStepStarted(this);
    context.getEmitter().emitStepFailed(this, failure);
    notifyParent(context, failure);
  }

  /**
   * Cancels the step and its descendants. A step that holds cancelled work stays active, and
   * notifies its parent when it has ended.
   */
  public final void cancelStep(FrameContext context, CancelReason reason) {
    if (context.getCancellations().isForced()) {
      cancelledWorkCount = 0;
    }
    if (active) {
      cancelWork(context, reason);
    }
    if (tryEndAttempt(context, PendingEnd.CANCELLED)) {
      context.getEmitter().emitStepCancelled(this);
      detachCancelled(context);
    }
  }

  /** Whether this frame would stay active, for work of its own, if its order were cancelled now. */
  public final boolean delaysTermination(FrameContext context) {
    return active && (cancelledWorkCount > 0 || hasProtectedWork(context));
  }

  /** Records that a cancelled job or child order that this frame holds has stopped. */
  public final void onCancelledWorkStopped(FrameContext context) {
    cancelledWorkCount--;
    continuePendingEnd(context);
  }

  /**
   * Returns the innermost enclosing frame that protects jobs, or null if there is none or the end
   * is forced. The root frame stands for a caller's protection.
   */
  public final @Nullable Frame<?> findProtectingFrame(FrameContext context) {
    Cancellations cancellations = context.getCancellations();
    for (Frame<?> ancestor = parent;
        ancestor != null && !cancellations.isForced();
        ancestor = ancestor.parent) {
      if (ancestor.protectsJobs()
          || (ancestor.parent == null && cancellations.isProtectedByCaller())) {
        return ancestor;
      }
    }
    return null;
  }

  /**
   * Returns the innermost {@code cancel-grace} of this step, its blocks and its callers, or null.
   */
  public final @Nullable Duration findCancelGrace(FrameContext context) {
    if (step.cancelGrace() != null) {
      return step.cancelGrace();
    }
    return parent == null
        ? context.getCancellations().getInheritedGrace()
        : parent.findCancelGrace(context);
  }

  /**
   * Assigns this frame's cancelled work to a holder, and returns its address. At the order's end
   * the holder is this frame, so that the step reports how the work ended. Otherwise the order goes
   * on, and only the protecting frame waits.
   */
  final FrameRef assignHolder(FrameContext context, CancelReason reason) {
    Frame<?> holder = reason.isOrderEnd() ? this : requireNonNull(findProtectingFrame(context));
    holder.cancelledWorkCount++;
    context.markDirty(holder);
    return context.createFrameRef(holder);
  }

  /** Ends the attempt as {@code pendingEnd} says, unless some of its work has not stopped. */
  final void continuePendingEnd(FrameContext context) {
    context.markDirty(this);
    if (pendingEnd == null || isHoldingWork()) {
      return;
    }
    if (!pendingEnd.cancelled()) {
      endStep(context, pendingEnd.failure());
      return;
    }
    endAttempt(context);
    context.getEmitter().emitStepCancelled(this);
    notifyParentOfCancellation(context);
  }

  /**
   * Ends the attempt and returns true, or stores {@code end} and returns false if work has yet to
   * stop.
   */
  private boolean tryEndAttempt(FrameContext context, PendingEnd end) {
    cancelTimer(context);
    ready = false;
    context.markDirty(this);
    if (active && isHoldingWork()) {
      pendingEnd = end;
      return false;
    }
    endAttempt(context);
    return true;
  }

  private void endAttempt(FrameContext context) {
    if (active) {
      active = false;
      pendingEnd = null;
      releaseResources(context);
    }
  }

  private boolean isHoldingWork() {
    return cancelledWorkCount > 0 || hasOpenChildren();
  }

  /**
   * Derives the jitter from a hash of the attempt, so that it is the same when an input is
   * replayed.
   */
  private Duration computeRetryDelay(FrameContext context) {
    long hash =
        Hashing.murmur3_128()
            .newHasher()
            .putUnencodedChars(context.getRun().runId())
            .putLong(id)
            .putInt(epoch)
            .hash()
            .asLong();
    return step.retryPolicy().computeDelay(failedAttempts + 1, (hash >>> 11) * 0x1.0p-53);
  }

  private void detachCancelled(FrameContext context) {
    if (parent != null) {
      parent.onChildCancelled(this);
    }
    detach(context);
  }

  private void notifyParentOfCancellation(FrameContext context) {
    detachCancelled(context);
    if (parent == null) {
      context.finishOrder(null);
    } else if (parent.pendingEnd != null) {
      parent.continuePendingEnd(context);
    } else {
      context.scheduleFrame(parent);
    }
  }

  private void notifyParent(FrameContext context, @Nullable Failure failure) {
    if (parent == null) {
      ended = true;
      context.finishOrder(failure);
      return;
    }
    if (parent.pendingEnd != null) {
      // A cancelled job has completed within its grace period.
      notifyParentOfCancellation(context);
      return;
    }
    parent.onChildEnded(context, this, failure);
    detach(context);
    context.scheduleFrame(parent);
  }
}
