package io.orderflow.report.maintenance;

import io.orderflow.platform.settings.StartupException;
import io.orderflow.report.storage.TransactionRunner;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.stereotype.Component;

/** Schedules the maintenance tasks for the lifetime of the service. */
@Component
@EnableConfigurationProperties(MaintenanceScheduler.Settings.class)
final class MaintenanceScheduler implements SmartLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceScheduler.class);
  private static final Duration MERGE_INTERVAL = Duration.ofSeconds(5);
  private static final Duration PURGE_INTERVAL = Duration.ofSeconds(30);

  private final TransactionRunner transactionRunner;
  private final @Nullable Duration retention;
  private final TaskScheduler taskScheduler;
  private final List<Future<?>> scheduledTasks = new CopyOnWriteArrayList<>();
  private volatile boolean running;

  /**
   * The settings of the maintenance tasks.
   *
   * @param retention how long a run is kept after it ends; a number without a unit is days
   */
  @ConfigurationProperties("orderflow.report")
  record Settings(@DurationUnit(ChronoUnit.DAYS) @Nullable Duration retention) {
    Settings {
      if (retention != null && (retention.isZero() || retention.isNegative())) {
        throw new StartupException(
            "orderflow.report.retention must be above 0, such as 90d. Without it, nothing is purged.");
      }
    }
  }

  MaintenanceScheduler(
      TransactionRunner transactionRunner, Settings settings, TaskScheduler taskScheduler) {
    this.taskScheduler = taskScheduler;
    this.transactionRunner = transactionRunner;
    this.retention = settings.retention();
  }

  @Override
  public void start() {
    running = true;
    scheduleTask(new DurationMerger(transactionRunner, Clock.systemUTC()), MERGE_INTERVAL);
    if (retention != null) {
      scheduleTask(
          new RetentionTask(transactionRunner, retention, Clock.systemUTC()), PURGE_INTERVAL);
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

  private void scheduleTask(MaintenanceTask task, Duration interval) {
    var failing = new AtomicBoolean();
    Runnable guardedTask =
        () -> {
          try {
            task.run();
            failing.set(false);
          } catch (RuntimeException e) {
            if (!failing.getAndSet(true) && isRunning()) {
              String taskName = task.getClass().getSimpleName();
              LOG.warn(
                  "{} failed, and will try again: {}",
                  taskName,
                  StartupException.describeFailure(e));
            }
          }
        };
    scheduledTasks.add(taskScheduler.scheduleWithFixedDelay(guardedTask, interval));
  }
}
