package io.orderflow.latecomer;

import static io.orderflow.common.message.TransitionType.*;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A fake engine that emits the transitions that a test specifies. */
public final class ScriptedEngine {
  private static final class LiveOrder {
    final Transition.Run run;
    final Instant startedAt;
    final Map<Long, Transition.Execution> openSteps = new LinkedHashMap<>();
    long seq;
    long lastStepNumber;

    LiveOrder(Transition.Run run, Instant startedAt) {
      this.run = run;
      this.startedAt = startedAt;
    }
  }

  private final Supplier<Instant> clock;
  private final Consumer<Transition> transitionConsumer;
  private final Map<String, LiveOrder> orders = new HashMap<>();
  private int runCount;

  public ScriptedEngine(Supplier<Instant> clock, Consumer<Transition> transitionConsumer) {
    this.clock = clock;
    this.transitionConsumer = transitionConsumer;
  }

  public ScriptedEngine scheduleOrder(String orderId, String workflow) {
    emitOrderTransition(createOrder(orderId, workflow), ORDER_SCHEDULED, null, null);
    return this;
  }

  public ScriptedEngine startOrder(String orderId, String workflow) {
    LiveOrder order =
        orders.containsKey(orderId) ? orders.get(orderId) : createOrder(orderId, workflow);
    emitOrderTransition(order, ORDER_STARTED, null, null);
    return this;
  }

  /** Emits a whole run that ends with {@code endType} and reports {@code duration}. */
  public ScriptedEngine emitEndedRun(String workflow, TransitionType endType, Duration duration) {
    String orderId = "earlier-" + runCount;
    startOrder(orderId, workflow).startJob(orderId, "work").completeSteps(orderId);
    emitOrderTransition(orders.remove(orderId), endType, duration.toMillis(), null);
    return this;
  }

  public ScriptedEngine startJob(String orderId, String job) {
    return openStep(orderId, job, "job", null);
  }

  public ScriptedEngine waitForStoppedJob(String orderId, String job) {
    return openStep(orderId, job, "job", Transition.Wait.of("stopped-job", job));
  }

  public ScriptedEngine waitAtSync(String orderId, String name, Map<String, Integer> needs) {
    return openStep(orderId, name, "sync", new Transition.Wait("sync", name, "today", needs));
  }

  public ScriptedEngine enterGroup(String orderId) {
    return openStep(orderId, "country", "group", null);
  }

  public ScriptedEngine completeSteps(String orderId) {
    endSteps(orders.get(orderId), STEP_COMPLETED);
    return this;
  }

  public ScriptedEngine emitTransition(String orderId, TransitionType type) {
    emitOrderTransition(orders.get(orderId), type, null, null);
    return this;
  }

  public ScriptedEngine completeOrder(String orderId) {
    endOrder(orderId, STEP_COMPLETED, ORDER_COMPLETED, null);
    return this;
  }

  /** Applies {@code delete}, or returns false if the engine would reject it. */
  public boolean applyDelete(OrderEvent.Delete delete) {
    LiveOrder order = orders.get(delete.orderId());
    if (order == null
        || !order.run.runId().equals(delete.runId())
        || order.seq > delete.expectedSeq()) {
      return false;
    }
    endOrder(delete.orderId(), STEP_CANCELLED, ORDER_DELETED, delete.eventId());
    return true;
  }

  /** Answers an event with {@code order.terminating}, and leaves the order's steps open. */
  public ScriptedEngine startTerminating(String orderId, String eventId) {
    emitOrderTransition(orders.get(orderId), TransitionType.ORDER_TERMINATING, null, eventId);
    return this;
  }

  public ScriptedEngine finishDeletion(String orderId, String eventId) {
    endOrder(orderId, STEP_CANCELLED, ORDER_DELETED, eventId);
    return this;
  }

  public ScriptedEngine activateJobs(String orderId) {
    LiveOrder order = orders.get(orderId);
    order
        .openSteps
        .values()
        .forEach(step -> emitStepTransition(order, TransitionType.STEP_ACTIVATED, step, null));
    return this;
  }

  private LiveOrder createOrder(String orderId, String workflow) {
    var order =
        new LiveOrder(
            new Transition.Run(orderId, "run-" + runCount++, workflow, "v1"), clock.get());
    orders.put(orderId, order);
    return order;
  }

  private void endOrder(
      String orderId, TransitionType stepEndType, TransitionType endType, String eventId) {
    LiveOrder order = orders.remove(orderId);
    endSteps(order, stepEndType);
    emitOrderTransition(
        order, endType, Duration.between(order.startedAt, clock.get()).toMillis(), eventId);
  }

  private ScriptedEngine openStep(String orderId, String step, String kind, Transition.Wait wait) {
    LiveOrder order = orders.get(orderId);
    String job = kind.equals("job") ? step : null;
    var execution =
        new Transition.Execution(step, kind, ++order.lastStepNumber, job, null, null, null);
    order.openSteps.put(order.lastStepNumber, execution);
    emitStepTransition(order, wait == null ? STEP_STARTED : STEP_WAITING, execution, wait);
    return this;
  }

  private void endSteps(LiveOrder order, TransitionType type) {
    order.openSteps.values().forEach(execution -> emitStepTransition(order, type, execution, null));
    order.openSteps.clear();
  }

  private void emitStepTransition(
      LiveOrder order, TransitionType type, Transition.Execution step, Transition.Wait wait) {
    transitionConsumer.accept(
        new Transition.OfStep(
            type,
            order.run,
            ++order.seq,
            clock.get(),
            null,
            step,
            null,
            null,
            wait,
            null,
            null,
            null));
  }

  private void emitOrderTransition(
      LiveOrder order, TransitionType type, Long durationMs, String eventId) {
    Instant timestamp = clock.get();
    var planDay = LocalDate.ofInstant(timestamp, ZoneOffset.UTC);
    var variables = Json.createObject().put("card", "secret");
    transitionConsumer.accept(
        new Transition.OfOrder(
            type,
            order.run,
            ++order.seq,
            timestamp,
            eventId,
            variables,
            planDay,
            null,
            durationMs,
            null,
            null,
            null,
            null));
  }
}
