package io.orderflow.latecomer.check;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.alert.CheckResult;
import io.orderflow.latecomer.rule.EngineClock;
import io.orderflow.latecomer.streams.LocalPartitionRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.TriggerContext;
import org.springframework.stereotype.Component;

/** Runs each configured check at its interval. */
@Component
final class CheckScheduler implements SmartLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(CheckScheduler.class);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
  private static final int MAX_ROWS_WITHOUT_FILE = 1000;

  /** The maximum time after startup to wait for the state before a check reports it as missing. */
  private static final Duration STARTUP_GRACE_PERIOD = Duration.ofSeconds(30);

  private final List<CheckTask> checkTasks;
  private final CheckExecutor checkExecutor;
  private final LocalPartitionRegistry partitionRegistry;
  private final TaskScheduler taskScheduler;
  private final List<Future<?>> scheduledTasks = new CopyOnWriteArrayList<>();
  private final Instant startupDeadline = Instant.now().plus(STARTUP_GRACE_PERIOD);
  private volatile boolean running;

  CheckScheduler(
      LatecomerSettings settings,
      CheckExecutor checkExecutor,
      LocalPartitionRegistry partitionRegistry,
      MeterRegistry meterRegistry,
      TaskScheduler taskScheduler) {
    this.checkExecutor = checkExecutor;
    this.partitionRegistry = partitionRegistry;
    this.checkTasks =
        settings.getScheduledChecks().stream()
            .map(scheduledCheck -> new CheckTask(scheduledCheck, meterRegistry))
            .toList();
    this.taskScheduler = taskScheduler;
  }

  @Override
  public void start() {
    running = true;
    for (CheckTask task : checkTasks) {
      scheduledTasks.add(requireNonNull(taskScheduler.schedule(task, task::getNextRunTime)));
    }
  }

  @Override
  public void stop() {
    running = false;
    scheduledTasks.forEach(task -> task.cancel(true));
    scheduledTasks.clear();
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  /** The periodic task of one check. */
  private final class CheckTask implements Runnable {
    private final ScheduledCheck scheduledCheck;
    private final CheckResultWriter resultWriter;
    private final AtomicLong latecomerCount = new AtomicLong();
    private boolean ready;
    private volatile Duration nextDelay = RETRY_DELAY;

    CheckTask(ScheduledCheck scheduledCheck, MeterRegistry meterRegistry) {
      this.scheduledCheck = scheduledCheck;
      this.resultWriter = new CheckResultWriter(scheduledCheck.outputFile());
      Gauge.builder("orderflow.latecomers", latecomerCount::get)
          .tag("check", scheduledCheck.check().name())
          .register(meterRegistry);
    }

    @Override
    public void run() {
      nextDelay = runCheck();
    }

    Instant getNextRunTime(TriggerContext context) {
      return context.getClock().instant().plus(nextDelay);
    }

    /** Runs the check, and returns the delay until the next run. */
    private Duration runCheck() {
      Duration retryDelay =
          RETRY_DELAY.compareTo(scheduledCheck.interval()) < 0
              ? RETRY_DELAY
              : scheduledCheck.interval();
      ready |=
          Instant.now().isAfter(startupDeadline)
              || partitionRegistry.findOldestClock().filter(CheckTask::isCurrent).isPresent();
      if (!ready) {
        return retryDelay;
      }
      try {
        int limit =
            scheduledCheck.outputFile() == null ? MAX_ROWS_WITHOUT_FILE : CheckResult.MAX_ROWS;
        CheckExecutor.ExecutionResult result =
            checkExecutor.runScheduled(scheduledCheck.check(), limit);
        if (running) {
          latecomerCount.set(result.checkResult().total());
          resultWriter.writeResult(result.checkResult());
        }
        // Retry early, so that a daily check does not miss a day because of a rebalance or an
        // outage.
        boolean isClockStale =
            partitionRegistry.findOldestClock().filter(clock -> !isCurrent(clock)).isPresent();
        return (result.hasPendingActions() || isClockStale || !result.checkResult().complete())
            ? retryDelay
            : scheduledCheck.interval();
      } catch (IOException | RuntimeException e) {
        LOG.error("The check '{}' failed, and will run again.", scheduledCheck.check().name(), e);
        return scheduledCheck.interval();
      }
    }

    private static boolean isCurrent(EngineClock clock) {
      return clock.isCurrent(Instant.now());
    }
  }
}
