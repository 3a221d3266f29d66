package io.orderflow.report.ingest;

import io.orderflow.common.alert.CheckResult;
import io.orderflow.report.storage.TransactionRunner;
import java.util.List;
import org.jooq.exception.DataAccessException;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.stereotype.Component;

/**
 * Reports DOWN while a gap in the transitions has not been accepted. It is not part of readiness,
 * because the console that accepts a gap must stay reachable.
 */
@Component("transitionGaps")
final class GapHealthIndicator implements HealthIndicator {
  private final TransactionRunner transactionRunner;

  GapHealthIndicator(TransactionRunner transactionRunner) {
    this.transactionRunner = transactionRunner;
  }

  @Override
  public Health health() {
    try {
      List<String> gaps = transactionRunner.runReadOnly(OffsetRepository::listGaps);
      return gaps.isEmpty()
          ? Health.up().build()
          : Health.down()
              .withDetail(
                  "problem", "The reports lack transitions. " + CheckResult.GAP_WARNING_SUFFIX)
              .withDetail("gaps", gaps)
              .build();
    } catch (DataAccessException _) {
      // IngestHealthIndicator reports the cause.
      return Health.unknown().build();
    }
  }
}
