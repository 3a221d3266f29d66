package io.orderflow.engine.frames;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Transition;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.timer.TimerService;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.engine.workflow.Expression;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** What a frame can use of its order, while one input is applied. */
public interface FrameContext {
  Instant getNow();

  OrderLimits getLimits();

  Transition.Run getRun();

  LocalDate getPlanDay();

  StepEmitter getEmitter();

  StepVariables getVariables();

  Iterations getIterations();

  Signals getSignals();

  StoppedJobStore getStoppedJobs();

  JobQueues getJobQueues();

  boolean isSuspended();

  /** Returns the number of waits for external input that the order has completed. */
  long getWaitCount();

  /** Counts a completed wait for external input, which resets the infinite-loop checks. */
  void recordWait();

  /** Reserves {@code count} consecutive frame ids and returns the first. */
  long allocateFrameIds(int count);

  /** Makes {@code frame} run in this execution, or after a resume if the order is suspended. */
  void scheduleFrame(Frame<?> frame);

  /** Marks the iteration that contains {@code frame} as modified, so that it is stored. */
  void markDirty(Frame<?> frame);

  FrameRef createFrameRef(Frame<?> frame);

  TimerService.Timer scheduleNotification(
      Frame<?> frame, Instant dueTime, FrameNotification.Type type);

  void cancelTimer(TimerService.@Nullable Timer timer);

  /** Sends {@code message} to the group lock or barrier at {@code address}. */
  void sendMessage(String address, InternalMessage message);

  void publishJobRequest(String queue, JobRequest request);

  /**
   * Returns the child's order id, or null if this order was aborted because its recursion exceeded
   * a limit.
   */
  @Nullable String startChildOrder(
      Frame<?> frame, Expression workflow, @Nullable Expression variables, boolean parentWaits);

  Cancellations getCancellations();

  String createIdempotencyKey(Frame<?> frame);

  /** Makes {@code caller} fail if the order {@code childId} is not live. */
  void checkChildOrder(Frame<?> caller, String childId);

  void suspendOrder(@Nullable Failure cause);

  /** Ends the order after its root step has ended. */
  void finishOrder(@Nullable Failure failure);
}
