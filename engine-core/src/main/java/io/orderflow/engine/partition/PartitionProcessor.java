package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.engine.barrier.BarrierProcessor;
import io.orderflow.engine.execution.DeduplicationStore;
import io.orderflow.engine.execution.ExecutionContext;
import io.orderflow.engine.execution.OrderProcessor;
import io.orderflow.engine.frames.StoppedJobStore;
import io.orderflow.engine.lock.GroupLockProcessor;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.recovery.InputGap;
import io.orderflow.engine.recovery.InputPositions;
import io.orderflow.engine.recovery.QueueTracker;
import io.orderflow.engine.recovery.RecoveryProcessor;
import io.orderflow.engine.state.ActiveFormat;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.StateCodec;
import io.orderflow.engine.timer.TimerService;
import io.orderflow.engine.timer.Watermark;
import io.orderflow.engine.timer.WatermarkTicker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Runs the engine for one partition. The runtime passes it events and messages in append-time
 * order, calls {@link #flush}, and commits the state and outputs together with the input offsets.
 */
public final class PartitionProcessor {
  public static final Duration MIN_TICK_INTERVAL = Duration.ofMillis(50);

  /**
   * Longer than the active tick interval, so that a timer is found before it is due. Cancelled
   * timers in this range slow the scan.
   */
  private static final Duration TIMER_LOOKAHEAD = Duration.ofSeconds(3);

  private final PartitionContext partitionContext;

  private final BatchingMessageSender messageSender;
  private final TimerService timerService;
  private final Watermark watermark;
  private final WatermarkTicker watermarkTicker;
  private final OrderProcessor orderProcessor;
  private final GroupLockProcessor groupLockProcessor;
  private final BarrierProcessor barrierProcessor;
  private final EventDispatcher eventDispatcher;
  private final OrderEventDispatcher orderEvents;
  private final ScheduleProcessor scheduleProcessor;
  private final InputBatch batch;
  private final DeferredInputs deferredInputs;
  private final MessageDispatcher messageDispatcher;
  private final TimerDispatcher timerDispatcher;
  private final CachingStateStore store;
  private final RecoveryProcessor recoveryProcessor;
  private volatile List<InputGap> inputGaps = List.of();
  private boolean watermarkRecordPending;

  public PartitionProcessor(
      PartitionContext partitionContext, PartitionConfig config, long maxCachedBytes) {
    var format =
        new ActiveFormat(partitionContext.getStoredFormat(), partitionContext.getPartitionCount());
    StateCodec codec = BatchingMessageSender.CODEC.withFormat(format);
    this.store = new CachingStateStore(partitionContext.getByteStore(), codec, maxCachedBytes);
    var outputs = new OutputBuffer(partitionContext);
    var buckets = new BufferedBuckets(partitionContext.getDeduplicationBuckets());
    var deduplicationStore = new DeduplicationStore(buckets, config.duplicateWindow());
    this.partitionContext = partitionContext;
    this.timerService = new TimerService(store);
    this.batch = new InputBatch(partitionContext, store, timerService, outputs, buckets);
    this.messageSender = new BatchingMessageSender(partitionContext, batch, codec);
    this.watermark =
        new Watermark(
            partitionContext.getPartitionId(),
            partitionContext.getPartitionCount(),
            messageSender,
            format);
    this.watermarkTicker = new WatermarkTicker(messageSender);
    var queues = new QueueTracker(store, partitionContext.getJobTopics());
    this.recoveryProcessor =
        new RecoveryProcessor(store, timerService, messageSender, queues, this::dispatchMessage);
    var executionContext =
        new ExecutionContext(
            store,
            timerService,
            messageSender,
            outputs,
            partitionContext,
            partitionContext.getWorkflowProvider(),
            new StoppedJobStore(store),
            queues,
            config.limits());
    this.orderProcessor =
        new OrderProcessor(executionContext, deduplicationStore, config.planDayResolver());
    this.groupLockProcessor = new GroupLockProcessor(store, messageSender, partitionContext);
    this.barrierProcessor = new BarrierProcessor(store, messageSender);
    this.deferredInputs = new DeferredInputs(store, partitionContext.getWorkflowProvider(), format);
    var eventValidator = new EventValidator(config, outputs);
    this.orderEvents =
        new OrderEventDispatcher(
            partitionContext,
            executionContext,
            batch,
            eventValidator,
            orderProcessor,
            deduplicationStore,
            deferredInputs,
            this::dispatchMessage);
    var broadcastEvents =
        new BroadcastEventHandler(
            executionContext, batch, eventValidator, recoveryProcessor, this::dispatchMessage);
    this.eventDispatcher =
        new EventDispatcher(messageSender, eventValidator, orderEvents, broadcastEvents);
    this.scheduleProcessor = new ScheduleProcessor(partitionContext, messageSender, store, batch);
    this.messageDispatcher =
        new MessageDispatcher(
            batch,
            executionContext,
            orderProcessor,
            groupLockProcessor,
            barrierProcessor,
            eventDispatcher,
            orderEvents,
            broadcastEvents,
            deferredInputs,
            recoveryProcessor);
    this.timerDispatcher =
        new TimerDispatcher(
            timerService,
            watermarkTicker,
            partitionContext,
            messageSender,
            batch,
            messageDispatcher);
  }

  public void processEvent(InputRecord inputRecord, Instant now) {
    watermarkTicker.markActive(now);
    batch.submit(
        inputRecord::describe,
        () -> eventDispatcher.handleRecord(inputRecord, now),
        failure -> orderEvents.recoverEvent(inputRecord, failure, now));
  }

  public void processMessageBatch(byte[] batch, Instant appendTime, Instant now) {
    for (InternalMessage message : messageSender.decodeBatch(batch)) {
      switch (message) {
        case Watermark.Tick _ -> watermark.handleTick(appendTime);
        case WatermarkTicker.Activate _ -> {
          watermarkTicker.activate(now);
          watermark.handleTick(appendTime);
        }
        case Watermark.Mark mark -> {
          if (watermark.applyMark(mark)) {
            onWatermarkAdvanced(now);
          }
        }
        case TimerDispatcher.Continue _ -> {
          if (timerDispatcher.acceptContinuation()) {
            timerDispatcher.fireTimers(watermark.getValue(), TIMER_LOOKAHEAD, now);
          }
        }
        default -> dispatchMessage(message, now);
      }
    }
  }

  /** Writes all cached state and sends all pending messages. */
  public void flush() {
    batch.commit();
    messageSender.flush();
  }

  /**
   * Sends the tick and watermark requests that are due, and only those. Call it at the interval
   * that {@link #getTickInterval} returns.
   */
  public void onTick(Instant now) {
    watermarkRecordPending |= watermarkTicker.sendTickIfDue(now);
    if (timerService.hasDueTimer(now)) {
      watermark.requestWatermark();
    }
  }

  /** Returns the interval between calls to {@link #onTick}. Any input or tick may change it. */
  public Duration getTickInterval(Instant now) {
    if (timerService.hasDueTimer(now.plus(WatermarkTicker.ACTIVE_INTERVAL))) {
      return MIN_TICK_INTERVAL;
    }
    return watermarkTicker.isIdle()
        ? WatermarkTicker.IDLE_INTERVAL
        : WatermarkTicker.ACTIVE_INTERVAL;
  }

  /** Returns whether the partition processes nothing but ticks. */
  public boolean isIdle() {
    return watermarkTicker.isIdle();
  }

  public long getOpenOrderCount() {
    return orderProcessor.getOpenOrderCount();
  }

  public long getLockWaiterCount() {
    return groupLockProcessor.getWaiterCount();
  }

  public long getBarrierWaiterCount() {
    return barrierProcessor.getWaiterCount();
  }

  /** Returns how many orders have inputs that wait for their workflow to become available. */
  public long getDeferredOrderCount() {
    return deferredInputs.getOrderCount();
  }

  /** Returns the gaps that no operator had accepted at the last tick. Any thread may call it. */
  public List<InputGap> getInputGaps() {
    return inputGaps;
  }

  /** Stores {@code gap} and starts the recovery. The lost records lie before {@code gapEndMs}. */
  public void recordGap(InputGap gap, long gapEndMs) {
    batch.submit(gap::describe, () -> recoveryProcessor.recordGap(gap, gapEndMs));
  }

  public InputPositions getInputPositions() {
    return requireNonNullElse(
        store.get(KeyPrefix.INPUT_POSITIONS.toKey(), InputPositions.class),
        new InputPositions(Map.of()));
  }

  public void setInputPositions(InputPositions positions) {
    batch.submit(
        () -> "the input positions", () -> store.put(KeyPrefix.INPUT_POSITIONS.toKey(), positions));
  }

  private void onWatermarkAdvanced(Instant now) {
    Duration lookahead =
        watermarkTicker.isIdleSoon(now) ? WatermarkTicker.ACTIVATION_LOOKAHEAD : TIMER_LOOKAHEAD;
    boolean allTimersFired = timerDispatcher.fireTimers(watermark.getValue(), lookahead, now);
    if (watermarkRecordPending) {
      scheduleProcessor.fireDueSchedules(watermark.getValue(), now);
      batch.submit(
          () -> "the check of the job topics", () -> recoveryProcessor.checkJobTopics(now));
      inputGaps = recoveryProcessor.getGaps();
      if (deferredInputs.getOrderCount() > 0) {
        messageDispatcher.submitMessage(new RoutingMessage.ResumeOrders(null), now);
      }
    }
    if (timerService.hasDueTimer(now.plus(WatermarkTicker.ACTIVATION_LOOKAHEAD))
        || scheduleProcessor.hasDueSchedule(now.plus(WatermarkTicker.ACTIVATION_LOOKAHEAD))) {
      watermarkTicker.markActive(now);
    }
    if (watermarkRecordPending && allTimersFired) {
      watermarkRecordPending = false;
      partitionContext.publishWatermark(
          new WatermarkRecord(watermark.getValue(), now, watermarkTicker.getAndResetWasIdle(now)));
    }
  }

  private void dispatchMessage(InternalMessage message, Instant now) {
    watermarkTicker.markActive(now);
    messageDispatcher.submitMessage(message, now);
  }
}
