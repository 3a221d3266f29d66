package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Transition;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.barrier.UnaddressedBarrierRelease;
import io.orderflow.engine.frames.Cancellations;
import io.orderflow.engine.frames.JobFrame;
import io.orderflow.engine.lock.GroupLockMessage;
import io.orderflow.engine.lock.UnaddressedLockRelease;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.MessageSender;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.timer.TimerService;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A stored order that is read as a tree, without its workflow and without the frame classes. It
 * lets an order end when its workflow is unavailable or its frames cannot be decoded or traversed.
 */
final class RawOrder {
  private record OpenStep(Transition.Execution execution, long sinceMs) {}

  private final List<OpenStep> openSteps = new ArrayList<>();
  private final ExecutionContext context;
  private final CachingStateStore store;
  private final JsonNode rootFrame;
  private final OrderState header;

  private RawOrder(ExecutionContext context, ObjectNode tree) {
    this.context = context;
    this.store = context.store();
    this.rootFrame = tree.path("root");
    tree.remove("root");
    if (!tree.path("variables").isObject()) {
      tree.remove("variables");
    }
    this.header = store.bindTree(tree, OrderState.class);
  }

  /** Returns null if the order is not live. */
  static @Nullable RawOrder load(ExecutionContext context, String orderId) {
    JsonNode tree = context.store().getTree(OrderState.createKey(orderId));
    return tree == null ? null : new RawOrder(context, (ObjectNode) tree);
  }

  /** Returns the order without its frames. */
  OrderState getHeader() {
    return header;
  }

  /** Returns the order's variables, or an empty object if they are not stored as an object. */
  ObjectNode readVariables() {
    JsonNode variables =
        header.variables != null
            ? header.variables
            : store.getTree(KeyPrefix.LARGE_VARIABLES.toKey().append(header.runId));
    return variables instanceof ObjectNode object ? object : Json.createObject();
  }

  /**
   * Cancels the open steps, releases their timers, locks, queue entries, jobs and child orders, and
   * deletes the order's state.
   */
  void delete(TransitionEmitter emitter, Termination termination, Instant now) {
    header.termination = termination;
    var cancelledWork = new CancelledWorkStore(header, context, now);
    cancelledWork.abandonAll();
    releaseFrames(rootFrame, 0, cancelledWork);
    StateKey iterationPrefix = KeyPrefix.ITERATION.toKey().append(header.runId);
    for (StateKey key :
        store.listKeys(iterationPrefix, iterationPrefix.getUpperBound(), Integer.MAX_VALUE)) {
      releaseFrames(
          requireNonNull(store.getTree(key)).path("body"), key.getLastNumber(), cancelledWork);
      store.delete(key);
    }
    Stream.of(
            KeyPrefix.FOREACH_LIST,
            KeyPrefix.ITERATION_RESULT,
            KeyPrefix.SIGNALS,
            KeyPrefix.LARGE_VARIABLES)
        .forEach(prefix -> store.deleteByPrefix(prefix.toKey().append(header.runId)));
    store.delete(OrderState.createKey(header.orderId));
    // A step has a higher number than the blocks around it, and must end before them.
    openSteps.sort(Comparator.comparingLong(step -> -step.execution().stepNumber()));
    openSteps.forEach(step -> emitter.publishCancellation(step.execution(), step.sinceMs()));
  }

  /** A stored frame is an array of its type name and its fields. Default values are absent. */
  private void releaseFrames(JsonNode topFrame, long scopeId, Cancellations cancellations) {
    Deque<JsonNode> frames = new ArrayDeque<>(List.of(topFrame));
    while (!frames.isEmpty()) {
      JsonNode frame = frames.pop();
      JsonNode fields = frame.path(1);
      fields.path("children").forEach(frames::push);
      cancelTimer(fields.path("timer"));
      if (fields.path("stepNo").isNumber() && fields.path("stepId").isString()) {
        Integer itemIndex = scopeId == 0 ? null : topFrame.path(1).path("slot").asInt(0);
        openSteps.add(readOpenStep(frame.path(0).asString(""), fields, itemIndex));
      }
      if (fields.path("active").asBoolean(false)) {
        var frameRef =
            new FrameRef(
                header.orderId,
                header.runId,
                scopeId,
                fields.path("no").asLong(0),
                fields.path("round").asInt(0));
        releaseAttempt(frame.path(0).asString(""), fields, frameRef, cancellations);
      }
    }
  }

  /** A frame's type name is its step's kind, except for the built-in jobs. */
  private static OpenStep readOpenStep(String type, JsonNode fields, @Nullable Integer itemIndex) {
    String stepId = fields.path("stepId").stringValue();
    return new OpenStep(
        new Transition.Execution(
            stepId,
            fields.path("builtinKind").asString(type),
            fields.path("stepNo").longValue(),
            StepKind.of(type) == StepKind.JOB ? fields.path("jobName").asString(stepId) : null,
            null,
            itemIndex,
            fields.path("key").stringValueOpt().orElse(null)),
        fields.path("sinceMs").asLong(0));
  }

  /**
   * Does what {@code Frame.cancelWork} and {@code Frame.releaseResources} do for each type of
   * frame.
   */
  private void releaseAttempt(
      String type, JsonNode fields, FrameRef frameRef, Cancellations cancellations) {
    MessageSender messageSender = context.messageSender();
    switch (StepKind.of(type)) {
      case SLEEP -> cancelTimer(fields.path("wakeUp"));
      case JOB, SQL, EMAIL -> {
        cancelJob(fields, frameRef, cancellations);
        if (fields.path("place").isNumber()) {
          for (String job : store.listNames(KeyPrefix.STOPPED_JOB_QUEUE.toKey())) {
            context
                .stoppedJobStore()
                .getWaitQueue(job)
                .removeIfPresent(fields.path("place").longValue());
          }
        }
      }
      case CALL -> {
        if (fields.path("childId").isString()) {
          cancellations.cancelChildOrder(frameRef, fields.path("childId").stringValue(), null);
        }
      }
      case SYNC ->
          messageSender.sendToAll(
              new UnaddressedBarrierRelease(
                  fields.path("session").asString(""), header.workflow, frameRef));
      case GROUP -> {
        if (fields.path("stepId").isString()) {
          String lockName =
              GroupLockMessage.formatLockName(header.workflow, fields.path("stepId").stringValue());
          messageSender.send(lockName, new GroupLockMessage.Release(lockName, frameRef));
        } else {
          messageSender.sendToAll(new UnaddressedLockRelease(header.workflow, frameRef));
        }
      }
      case null -> {
        // An unknown type has no resource that this release could release.
      }
      case TASK,
          SET,
          IF,
          STEPS,
          PARALLEL,
          FOREACH,
          REPEAT,
          GRAPH,
          AWAIT,
          ADD_ORDER,
          TRY,
          FAIL,
          NOOP -> {
        // These hold only keys that start with the run id.
      }
    }
  }

  /** A frame that the first release stored has no step id, so the name of its job is unknown. */
  private void cancelJob(JsonNode fields, FrameRef frameRef, Cancellations cancellations) {
    cancelTimer(fields.path("runTimer"));
    if (fields.path("requested").asBoolean(false) && fields.path("stepId").isString()) {
      String jobName = fields.path("jobName").asString(fields.path("stepId").stringValue());
      String defaultQueue =
          JobFrame.getDefaultQueue(StepKind.of(fields.path("builtinKind").asString("")), jobName);
      cancellations.cancelJob(
          frameRef,
          jobName,
          fields.path("queue").asString(defaultQueue),
          requireNonNull(header.termination).toCancelReason());
    }
  }

  private void cancelTimer(JsonNode timer) {
    if (timer.isObject()) {
      context
          .timerService()
          .cancelTimer(
              new TimerService.Timer(timer.path("dueMs").asLong(0), timer.path("no").asLong(0)));
    }
  }
}
