package io.orderflow.report.ingest;

import io.orderflow.platform.settings.StartupException;
import io.orderflow.report.storage.TransactionRunner;
import org.jooq.exception.DataAccessException;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Reports UP only while transitions are being written to the tables. */
final class IngestHealthIndicator implements HealthIndicator {
  private static final double MAX_HEARTBEAT_AGE_SECONDS = 30;

  private final MessageListenerContainer container;
  private final IngestMetrics ingestMetrics;
  private final TransactionRunner transactionRunner;

  IngestHealthIndicator(
      MessageListenerContainer container,
      IngestMetrics ingestMetrics,
      TransactionRunner transactionRunner) {
    this.container = container;
    this.ingestMetrics = ingestMetrics;
    this.transactionRunner = transactionRunner;
  }

  @Override
  public Health health() {

    try {
      transactionRunner.runReadOnly(sql -> sql.selectOne().execute());
    } catch (DataAccessException e) {
      return createDownStatus("PostgreSQL does not answer: " + StartupException.describeFailure(e))
          .build();
    }
    String problem =
        !container.isRunning()
            ? "The reader has stopped."
            : isDisconnected() ? "Kafka does not answer." : ingestMetrics.getError();
    return (problem == null ? Health.up() : createDownStatus(problem))
        .withDetail("lagRecords", ingestMetrics.getLagRecords())
        .build();
  }

  /**
   * Detects lost brokers from the age of the last heartbeat, because a disconnected consumer keeps
   * polling without an error.
   */
  private boolean isDisconnected() {
    return container.metrics().values().stream()
        .flatMap(metrics -> metrics.values().stream())
        .filter(metric -> metric.metricName().name().equals("last-heartbeat-seconds-ago"))
        .anyMatch(metric -> (double) metric.metricValue() > MAX_HEARTBEAT_AGE_SECONDS);
  }

  private static Health.Builder createDownStatus(String problem) {
    return Health.down().withDetail("problem", problem);
  }
}
