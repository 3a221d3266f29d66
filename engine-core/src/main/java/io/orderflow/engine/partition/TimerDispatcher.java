package io.orderflow.engine.partition;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.messaging.TimeSlice;
import io.orderflow.engine.timer.TimerService;
import io.orderflow.engine.timer.WatermarkTicker;
import java.time.Duration;
import java.time.Instant;

/**
 * Fires due timers, each as an input of its own, and spreads a backlog over several time slices.
 */
final class TimerDispatcher {
  /**
   * How many {@link Continue} messages circulate during a backlog. Each needs a commit to come
   * back, which takes several time slices, so a single one would leave the thread idle most of the
   * time.
   */
  private static final int MAX_CONTINUATIONS = 8;

  /** Gives the partition another time slice for timers that are due. */
  @JsonTypeName("timers.continue")
  record Continue() implements InternalMessage {}

  private final TimerService timerService;
  private final WatermarkTicker watermarkTicker;
  private final TimeSlice timeSlice;
  private final BatchingMessageSender messageSender;
  private final InputBatch batch;
  private final MessageDispatcher dispatcher;
  private int pendingContinuations;

  TimerDispatcher(
      TimerService timerService,
      WatermarkTicker watermarkTicker,
      TimeSlice timeSlice,
      BatchingMessageSender messageSender,
      InputBatch batch,
      MessageDispatcher dispatcher) {
    this.timerService = timerService;
    this.watermarkTicker = watermarkTicker;
    this.timeSlice = timeSlice;
    this.messageSender = messageSender;
    this.batch = batch;
    this.dispatcher = dispatcher;
  }

  /** Fires the timers that were due before {@code watermark}. Returns false if some remain. */
  @CanIgnoreReturnValue
  boolean fireTimers(Instant watermark, Duration lookahead, Instant now) {
    boolean allFired =
        timerService.fireDueTimers(
            watermark, lookahead, timeSlice, timer -> submitTimer(timer, now));
    for (; !allFired && pendingContinuations < MAX_CONTINUATIONS; pendingContinuations++) {
      messageSender.sendToSelfUnbatched(new Continue());
    }
    return allFired;
  }

  /** Counts a received {@link Continue}. Returns false for one from before a restart. */
  boolean acceptContinuation() {
    if (pendingContinuations == 0) {
      return false;
    }
    pendingContinuations--;
    return true;
  }

  private void submitTimer(TimerService.Timer timer, Instant now) {
    watermarkTicker.markActive(now);
    batch.submit(
        () -> "the timer due at " + Instant.ofEpochMilli(timer.dueMs()),
        () -> {
          InternalMessage message = timerService.takeMessage(timer);
          if (message != null) {
            dispatcher.submitMessage(message, now);
          }
        },
        _ -> timerService.cancelTimer(timer));
  }
}
