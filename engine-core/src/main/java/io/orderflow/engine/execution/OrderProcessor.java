package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.RejectionReason;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.frames.CallFrame;
import io.orderflow.engine.frames.ExecutionIds;
import io.orderflow.engine.frames.Frame;
import io.orderflow.engine.frames.FrameFactory;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.state.PersistentCounter;
import io.orderflow.engine.variables.InputValidator;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.workflow.Workflow;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Processes the inputs for the live orders of one partition. Each handler loads one order, executes
 * it and stores it.
 */
public final class OrderProcessor {
  private final ExecutionContext context;
  private final DeduplicationStore deduplicationStore;
  private final Function<Instant, LocalDate> planDayResolver;
  private final PersistentCounter openOrderCounter;

  public OrderProcessor(
      ExecutionContext context,
      DeduplicationStore deduplicationStore,
      Function<Instant, LocalDate> planDayResolver) {
    this.context = context;
    this.deduplicationStore = deduplicationStore;
    this.planDayResolver = planDayResolver;
    this.openOrderCounter = context.store().createCounter("open orders");
  }

  public void applyMessage(OrderMessage message, Instant now) {
    switch (message) {
      case OrderMessage.StartOrder start -> startOrder(start, now);
      case OrderMessage.ChildEnded childEnded -> handleChildEnded(childEnded, now);
      case OrderMessage.CancelChild cancellation -> cancelChildOrder(cancellation, now);
      case OrderMessage.GraceExpired expiry -> expireGrace(expiry, now);
      case OrderMessage.Fail fail ->
          failRun(fail.orderId(), fail.runId(), Termination.ofFailure(fail.failure(), null), now);
      case OrderMessage.Recover recover ->
          new OrderReconciler(this, context).recoverOrder(recover, now);
      case OrderMessage.CheckFrame check ->
          new OrderReconciler(this, context).checkFrame(check, now);
      case OrderMessage.CheckChild check -> new OrderReconciler(this, context).checkChild(check);
    }
  }

  public long getOpenOrderCount() {
    return openOrderCounter.getValue();
  }

  /** Applies {@code event}. Returns the rejection reason, or null if the event was applied. */
  public @Nullable RejectionReason applyEvent(OrderEvent.ForOrder event, Instant now) {
    OrderState order = findOrder(event.orderId());
    if (event instanceof OrderEvent.Add addEvent) {
      return addOrder(addEvent, order, now);
    }
    if (order == null) {
      return createNotLiveRejection(event);
    }
    var execution = new OrderExecution(order, context, now);
    int cancelledWorkCount = order.cancelledWorkCount;
    RejectionReason rejectionReason = OrderEventHandler.applyEvent(execution, event);
    // The late response of a cancelled job is rejected, but ends the wait for that job.
    if (rejectionReason == null || order.cancelledWorkCount != cancelledWorkCount) {
      runExecution(execution);
    }
    return rejectionReason;
  }

  public void handleNotification(FrameNotification notification, Instant now) {
    executeIfLive(
        notification.frameRef().orderId(),
        now,
        execution -> {
          Frame<?> frame = execution.findFrame(notification.frameRef());
          if (frame != null) {
            frame.handleNotification(execution, notification);
          }
        });
  }

  private void handleChildEnded(OrderMessage.ChildEnded message, Instant now) {
    executeIfLive(
        message.caller().orderId(),
        now,
        execution -> {
          CallFrame callFrame = execution.findWaitingFrame(message.caller(), CallFrame.class);
          CancelledWorkStore.CancelledWork cancelledChild =
              execution.cancelledWorkStore.findWork(message.caller());
          if (cancelledChild != null) {
            execution.releaseCancelledWork(cancelledChild);
          } else if (callFrame != null) {
            callFrame.onChildOrderEnded(execution, message.failure(), message.variables());
          }
        });
  }

  private void cancelChildOrder(OrderMessage.CancelChild message, Instant now) {
    OrderState order = findOrder(message.orderId());
    FrameRef waitingCaller = message.waitingCaller();
    if (order == null && waitingCaller != null) {
      new OrderReconciler(this, context)
          .checkChild(new OrderMessage.CheckChild(message.orderId(), waitingCaller));
    }
    Termination termination = message.toTermination();
    if (order != null && (order.termination == null || termination.force())) {
      executeIfLive(
          message.orderId(),
          now,
          execution -> {
            // A child that the first release started was not told of its protection.
            execution.order.protectedByCaller |= waitingCaller != null;
            execution.terminateOrder(termination);
          });
    }
  }

  private void expireGrace(OrderMessage.GraceExpired expiry, Instant now) {
    executeIfLive(
        expiry.orderId(),
        now,
        execution -> {
          CancelledWorkStore.CancelledWork job = execution.cancelledWorkStore.findJob(expiry.job());
          if (job != null && requireNonNull(job.graceTimer()).dueMs() == expiry.dueMs()) {
            execution.releaseCancelledWork(job);
          }
        });
  }

  /**
   * Cancels the open steps of the run {@code runId} and ends it. Returns false if it is not live.
   */
  @CanIgnoreReturnValue
  public boolean failRun(String orderId, String runId, Termination termination, Instant now) {
    OrderState order = findOrder(orderId);
    if (order == null || !order.runId.equals(runId)) {
      return false;
    }
    executeIfLive(
        orderId,
        now,
        execution -> {
          Termination current = execution.order.termination;
          if (current != null) {
            // The input that failed may be the one that would have ended the wait.
            execution.terminateOrder(current.withEventId(termination.eventId()).withForce());
          } else {
            execution.cancelledWorkStore.restartWaits();
            execution.terminateOrder(termination);
          }
        });
    return true;
  }

  /**
   * Returns whether the timer that sent {@code notification} is still set in its frame, given that
   * it fired before the store's sequence reached {@code sequenceNumber}.
   */
  public boolean isTimerCurrent(FrameNotification notification, long sequenceNumber, Instant now) {
    OrderState order = findOrder(notification.frameRef().orderId());
    Frame<?> frame =
        order == null
            ? null
            : new OrderExecution(order, context, now).findFrame(notification.frameRef());
    return frame != null
        && frame.getTimer() != null
        && frame.getTimer().sequenceNumber() < sequenceNumber;
  }

  public boolean isLive(String orderId) {
    return findOrder(orderId) != null;
  }

  /**
   * Starts a child or scheduled order. There is no producer to receive a rejection, so an invalid
   * order starts and then fails.
   */
  private void startOrder(OrderMessage.StartOrder message, Instant now) {
    if (findOrder(message.orderId()) != null) {
      refuseStart(
          message,
          new Failure(
              "order-id-in-use", "Another order has the child's id " + message.orderId() + "."));
      return;
    }
    Workflow workflow =
        context.workflowProvider().getVersion(message.workflow(), message.version());
    OrderState order =
        createOrderState(
            message.orderId(),
            workflow,
            message.dueMs() == null ? null : Instant.ofEpochMilli(message.dueMs()),
            now);
    order.inheritFrom(message);
    var execution = new OrderExecution(order, context, now);
    Failure validationFailure =
        StepFailedException.catchFailure(() ->
            execution.variableStore.initialize(
                InputValidator.resolveVariables(workflow, message.variables(), context.limits())));
    if (validationFailure == null) {
      validationFailure = RecursionCounter.findStopFailure(order, context.store());
    }
    openOrderCounter.add(1);
    execution.startOrder();
    if (validationFailure == null) {
      execution.scheduleFrame(order.root);
    } else {
      execution.terminateOrder(Termination.ofFailure(validationFailure, null));
    }
    runExecution(execution);
  }

  /** Fails the step that waits for an order that does not start. */
  void refuseStart(OrderMessage.StartOrder message, Failure failure) {
    ParentInfo parentInfo = message.parentInfo();
    if (parentInfo == null) {
      return;
    }
    RecursionCounter.removeMember(parentInfo.recursionId(), context.store());
    FrameRef caller = parentInfo.caller();
    if (caller != null) {
      context
          .messageSender()
          .send(
              caller.orderId(), new OrderMessage.ChildEnded(caller, failure, Json.createObject()));
    }
  }

  private @Nullable RejectionReason addOrder(
      OrderEvent.Add addEvent, @Nullable OrderState liveOrder, Instant now) {
    boolean isLiveRun =
        liveOrder != null
            && liveOrder.workflow.equals(addEvent.workflow())
            && Objects.equals(liveOrder.run, addEvent.run());
    if (isLiveRun
        || deduplicationStore.containsRun(
            addEvent.orderId(), addEvent.workflow(), addEvent.run(), now)) {
      return RejectionCode.DUPLICATE_ORDER.withMessage(
          "Order "
              + Strings.quote(addEvent.orderId())
              + (isLiveRun ? " is already live" : " has already run")
              + " in this workflow. To run an id again once it has ended, give a new 'run'.");
    }
    if (liveOrder != null) {
      return RejectionCode.ORDER_ID_IN_USE.withMessage(
          "Order "
              + Strings.quote(addEvent.orderId())
              + " is live in the workflow "
              + Strings.quote(liveOrder.workflow)
              + (liveOrder.run == null ? "" : ", as run " + Strings.quote(liveOrder.run))
              + ".");
    }
    Workflow workflow =
        context.workflowProvider().findCurrentVersion(addEvent.workflow()).orElse(null);
    if (workflow == null) {
      return RejectionCode.UNKNOWN_WORKFLOW.withMessage(
          InputValidator.formatUnknownWorkflowMessage(addEvent.workflow()));
    }
    Instant dueTime = addEvent.scheduledFor();
    OrderState order = createOrderState(addEvent.orderId(), workflow, dueTime, now);
    order.run = addEvent.run();
    var execution = new OrderExecution(order, context, now);
    Failure validationFailure =
        StepFailedException.catchFailure(() ->
            execution.variableStore.initialize(
                InputValidator.resolveVariables(workflow, addEvent.variables(), context.limits())));
    if (validationFailure != null) {
      return StepFailedException.toRejectionReason(validationFailure);
    }
    openOrderCounter.add(1);
    execution.transitionEmitter.setPendingEventId(addEvent.eventId());
    if (dueTime != null && dueTime.isAfter(now)) {
      execution.transitionEmitter.emitOrderAdded(
          TransitionType.ORDER_SCHEDULED, execution.variableStore.getOrderVariables());
      order.root.scheduleAttempt(execution, dueTime);
    } else {
      execution.scheduleFrame(order.root);
    }
    runExecution(execution);
    return null;
  }

  private OrderState createOrderState(
      String orderId, Workflow workflow, @Nullable Instant dueTime, Instant now) {
    OrderState order = createHeader(orderId, workflow.name(), workflow.version(), dueTime, now);
    order.root = FrameFactory.createFrame(workflow.root(), ++order.lastFrameId, 0, null, 0);
    return order;
  }

  /** Creates an order that has no frames. */
  OrderState createHeader(
      String orderId, String workflow, String version, @Nullable Instant dueTime, Instant now) {
    var order = new OrderState();
    order.orderId = orderId;
    order.runId = generateRunId(orderId, now);
    order.workflow = workflow;
    order.version = version;
    order.keyFormat = IdempotencyKeys.CURRENT_FORMAT;
    order.scheduledForMs = dueTime == null ? null : dueTime.toEpochMilli();
    order.planEpochDay = planDayResolver.apply(requireNonNullElse(dueTime, now)).toEpochDay();
    order.variables = Json.createObject();
    return order;
  }

  /**
   * Returns a version 7 UUID. The timestamp keeps database indexes compact, and a hash replaces the
   * random bits so that the result is deterministic.
   */
  private String generateRunId(String orderId, Instant now) {
    ByteBuffer hash =
        ByteBuffer.wrap(
            Hashing.murmur3_128()
                .newHasher()
                .putUnencodedChars(orderId)
                .putLong(context.store().nextSequenceNumber())
                .hash()
                .asBytes());
    return new UUID(
            (now.toEpochMilli() << 16) | 0x7000 | (hash.getLong() >>> 52),
            (hash.getLong() >>> 2) | Long.MIN_VALUE)
        .toString();
  }

  /**
   * Returns the rejection for an order that is not live. A job or task id in the engine's format
   * shows that the order existed, so such an event is stale rather than unknown.
   */
  static RejectionReason createNotLiveRejection(OrderEvent.ForOrder event) {
    if (event instanceof OrderEvent.JobResult response
        && ExecutionIds.parseId(event.orderId(), response.jobId()) != null) {
      return OrderEventHandler.createStaleJobRejection(response.jobId());
    }
    if (event instanceof OrderEvent.HeartbeatJob heartbeat
        && ExecutionIds.parseId(event.orderId(), heartbeat.jobId()) != null) {
      return OrderEventHandler.createStaleJobRejection(heartbeat.jobId());
    }
    if (event instanceof OrderEvent.ForTask taskEvent
        && ExecutionIds.parseId(event.orderId(), taskEvent.taskId()) != null) {
      return OrderEventHandler.createClosedTaskRejection(taskEvent.taskId());
    }
    return RejectionCode.UNKNOWN_ORDER.withMessage(
        "There is no live order "
            + Strings.quote(event.orderId())
            + ": it was never added, or has ended.");
  }

  private void executeIfLive(String orderId, Instant now, Consumer<OrderExecution> action) {
    OrderState order = findOrder(orderId);
    if (order != null) {
      var execution = new OrderExecution(order, context, now);
      action.accept(execution);
      runExecution(execution);
    }
  }

  void runExecution(OrderExecution execution) {
    if (!execution.runReadyFrames()) {
      countOrder(-1);
      recordEnd(execution.order, execution.now);
    }
  }

  void countOrder(int delta) {
    openOrderCounter.add(delta);
  }

  /** Removes an ended run from its recursion, and records it for duplicate detection. */
  void recordEnd(OrderState order, Instant now) {
    RecursionCounter.removeMember(order.recursionId, context.store());
    deduplicationStore.addEndedRun(order.orderId, order.workflow, order.run, now);
  }

  @Nullable OrderState findOrder(String orderId) {
    return context.store().get(OrderState.createKey(orderId), OrderState.class);
  }
}
