package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.frames.Cancellations;
import io.orderflow.engine.frames.Frame;
import io.orderflow.engine.frames.FrameContext;
import io.orderflow.engine.frames.Iterations;
import io.orderflow.engine.frames.JobQueues;
import io.orderflow.engine.frames.Signals;
import io.orderflow.engine.frames.StepEmitter;
import io.orderflow.engine.frames.StepVariables;
import io.orderflow.engine.frames.StoppedJobStore;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.timer.TimerService;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.engine.workflow.Expression;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies one input to one order: executes every frame that can run without waiting, then stores
 * the order.
 */
final class OrderExecution implements FrameContext {
  final OrderState order;
  final ExecutionContext context;
  final Instant now;
  final TransitionEmitter transitionEmitter;
  final IterationStore iterationStore;
  final VariableStore variableStore;
  final SignalStore signalStore;
  final CancelledWorkStore cancelledWorkStore;
  private final StepEmitter stepEmitter;

  private final Deque<Frame<?>> readyFrames = new ArrayDeque<>();
  private final List<Frame<?>> newlyScheduledFrames = new ArrayList<>();
  private boolean orderEnded;

  OrderExecution(OrderState order, ExecutionContext context, Instant now) {
    this.order = order;
    this.context = context;
    this.now = now;
    this.iterationStore = new IterationStore(order, context.store());
    this.variableStore =
        new VariableStore(order, iterationStore, context.store(), context.limits());
    this.signalStore = new SignalStore(order, context.store());
    this.transitionEmitter = new TransitionEmitter(order, context.outputPublisher(), now);
    this.cancelledWorkStore = new CancelledWorkStore(order, context, now);
    this.stepEmitter = new StepEmitter(transitionEmitter, now);
    order.root.restoreLinks(
        context.workflowProvider().getVersion(order.workflow, order.version).root(), null, 0);
  }

  /** Executes the ready frames and stores the order. Returns false if the order has ended. */
  boolean runReadyFrames() {
    for (Frame<?> frame = pollReadyFrame(); frame != null; frame = pollReadyFrame()) {
      executeFrame(frame);
      if (context.timeSlice().isExpired()) {
        deferReadyFrames();
      }
    }
    iterationStore.saveDirtyIterations();
    if (orderEnded) {
      variableStore.deleteLargeVariables();
      signalStore.deleteAll();
      context.store().delete(OrderState.createKey(order.orderId));
    } else {
      context.store().put(OrderState.createKey(order.orderId), order);
    }
    return !orderEnded;
  }

  @Override
  public void scheduleFrame(Frame<?> frame) {
    frame.markReady();
    markDirty(frame);
    newlyScheduledFrames.add(frame);
  }

  @Override
  public void markDirty(Frame<?> frame) {
    iterationStore.markDirty(frame.getScopeId());
  }

  @Override
  public void recordWait() {
    order.waitCount++;
    order.idleStepCount = 0;
  }

  @Override
  public FrameRef createFrameRef(Frame<?> frame) {
    return new FrameRef(
        order.orderId, order.runId, frame.getScopeId(), frame.getId(), frame.getEpoch());
  }

  @Override
  public TimerService.Timer scheduleNotification(
      Frame<?> frame, Instant dueTime, FrameNotification.Type type) {
    return context
        .timerService()
        .scheduleTimer(dueTime, new FrameNotification(createFrameRef(frame), type));
  }

  /** Returns the frame that {@code frameRef} identifies, or null if it has ended. */
  @Nullable Frame<?> findFrame(FrameRef frameRef) {
    Frame<?> frame =
        order.runId.equals(frameRef.runId())
            ? iterationStore.findFrame(frameRef.scopeId(), frameRef.frameId())
            : null;
    if (frame != null) {
      markDirty(frame);
    }
    return frame;
  }

  /**
   * Returns the frame that {@code frameRef} identifies if it is an active {@code frameType} with
   * the same epoch, or else null.
   */
  <F extends Frame<?>> @Nullable F findWaitingFrame(
      @Nullable FrameRef frameRef, Class<F> frameType) {
    Frame<?> frame = frameRef == null ? null : findFrame(frameRef);
    return (frameRef != null
            && frame != null
            && frameType.isInstance(frame)
            && frame.isActive()
            && frame.getEpoch() == frameRef.epoch())
        ? frameType.cast(frame)
        : null;
  }

  @Override
  public Instant getNow() {
    return now;
  }

  @Override
  public OrderLimits getLimits() {
    return context.limits();
  }

  @Override
  public Transition.Run getRun() {
    return transitionEmitter.getRun();
  }

  @Override
  public LocalDate getPlanDay() {
    return order.getPlanDay();
  }

  @Override
  public StepEmitter getEmitter() {
    return stepEmitter;
  }

  @Override
  public StepVariables getVariables() {
    return variableStore;
  }

  @Override
  public Iterations getIterations() {
    return iterationStore;
  }

  @Override
  public Signals getSignals() {
    return signalStore;
  }

  @Override
  public StoppedJobStore getStoppedJobs() {
    return context.stoppedJobStore();
  }

  @Override
  public JobQueues getJobQueues() {
    return context.jobQueues();
  }

  @Override
  public boolean isSuspended() {
    return order.suspended;
  }

  @Override
  public long getWaitCount() {
    return order.waitCount;
  }

  @Override
  public long allocateFrameIds(int count) {
    long firstId = order.lastFrameId + 1;
    order.lastFrameId += count;
    return firstId;
  }

  @Override
  public void cancelTimer(TimerService.@Nullable Timer timer) {
    context.timerService().cancelTimer(timer);
  }

  @Override
  public void sendMessage(String address, InternalMessage message) {
    context.messageSender().send(address, message);
  }

  @Override
  public void publishJobRequest(String queue, JobRequest request) {
    context.outputPublisher().publishJobRequest(queue, request);
  }

  @Override
  public @Nullable String startChildOrder(
      Frame<?> frame, Expression workflow, @Nullable Expression variables, boolean parentWaits) {
    return ChildOrderStarter.startChildOrder(this, frame, workflow, variables, parentWaits);
  }

  @Override
  public Cancellations getCancellations() {
    return cancelledWorkStore;
  }

  @Override
  public String createIdempotencyKey(Frame<?> frame) {
    return IdempotencyKeys.createKey(order, frame, iterationStore);
  }

  @Override
  public void checkChildOrder(Frame<?> caller, String childId) {
    sendMessage(childId, new OrderMessage.CheckChild(childId, createFrameRef(caller)));
  }

  void startOrder() {
    order.startedMs = now.toEpochMilli();
    transitionEmitter.emitOrderAdded(
        TransitionType.ORDER_STARTED, variableStore.getOrderVariables());
  }

  @Override
  public void suspendOrder(@Nullable Failure cause) {
    if (!order.suspended) {
      order.suspended = true;
      transitionEmitter.emitOrderSuspended(cause);
      forEachOpenFrame(
          order.root,
          frame -> {
            if (frame.isActive()) {
              frame.onSuspend(this);
            }
          });
    }
  }

  void resumeOrder() {
    order.suspended = false;
    transitionEmitter.emitOrderResumed();
    forEachOpenFrame(
        order.root,
        frame -> {
          if (frame.isActive()) {
            frame.onResume(this);
          }
          if (frame.isReady()) {
            scheduleFrame(frame);
          }
        });
  }

  @Override
  public void finishOrder(@Nullable Failure failure) {
    endOrder(
        order.termination != null
            ? order.termination
            : failure != null
                ? Termination.ofFailure(failure, null)
                : new Termination(TransitionType.ORDER_COMPLETED, null, null, null, false));
  }

  /**
   * Cancels every open step. The order ends at once, or is terminating until its awaited work has
   * stopped.
   */
  void terminateOrder(Termination termination) {
    order.termination = termination.withEventId(null);
    order.suspended = false;
    if (termination.force()) {
      cancelledWorkStore.abandonAll();
    }
    boolean waits =
        !termination.force()
            && listOpenFrames().stream().anyMatch(frame -> frame.delaysTermination(this));
    if (waits) {
      transitionEmitter.emitOrderTerminating(termination);
    }
    order.root.cancelStep(this, termination.toCancelReason());
    if (!waits) {
      endOrder(termination);
    }
  }

  /** Stops awaiting {@code work}, which lets its holder end. */
  void releaseCancelledWork(CancelledWorkStore.CancelledWork work) {
    cancelledWorkStore.removeWork(work);
    requireNonNull(findFrame(work.holder())).onCancelledWorkStopped(this);
  }

  private void endOrder(Termination termination) {
    orderEnded = true;
    termination.publish(
        order, transitionEmitter, variableStore.getOrderVariables(), context.messageSender());
  }

  private void executeFrame(Frame<?> frame) {
    if (order.startedMs == null) {
      startOrder();
    }
    if (!frame.isActive() && ++order.idleStepCount > OrderLimits.MAX_IDLE_STEPS) {
      terminateOrder(
          Termination.ofFailure(
              new Failure(
                  "endless-loop",
                  "The order ran "
                      + OrderLimits.MAX_IDLE_STEPS
                      + " consecutive steps without waiting."),
              null));
      return;
    }
    markDirty(frame);
    frame.execute(this);
  }

  /**
   * Returns the next ready frame in depth-first order, which keeps {@code readyFrames} short
   * however many items a loop has.
   */
  private @Nullable Frame<?> pollReadyFrame() {
    while (!newlyScheduledFrames.isEmpty()) {
      readyFrames.push(newlyScheduledFrames.removeLast());
    }
    while (!orderEnded && !order.suspended && !readyFrames.isEmpty()) {
      Frame<?> frame = readyFrames.pop();
      if (frame.isReady()) {
        return frame;
      }
    }
    return null;
  }

  private void deferReadyFrames() {
    Set<Frame<?>> remainingFrames = new LinkedHashSet<>();
    for (Frame<?> frame = pollReadyFrame(); frame != null; frame = pollReadyFrame()) {
      remainingFrames.add(frame);
    }
    remainingFrames.forEach(frame ->
        context
            .messageSender()
            .notifyFrame(createFrameRef(frame), FrameNotification.Type.CONTINUE));
  }

  /** Returns the open frames in pre-order. */
  List<Frame<?>> listOpenFrames() {
    List<Frame<?>> frames = new ArrayList<>();
    forEachOpenFrame(order.root, frames::add);
    return frames;
  }

  private void forEachOpenFrame(Frame<?> frame, Consumer<Frame<?>> action) {
    action.accept(frame);
    if (frame.isActive()) {
      frame.getOpenChildren(this).forEach(child -> forEachOpenFrame(child, action));
    }
  }
}
