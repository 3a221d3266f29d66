package io.orderflow.report.analytics;

import io.orderflow.common.http.DurationReport;
import io.orderflow.report.storage.TransactionRunner;
import org.springframework.stereotype.Component;

/**
 * Reports the count, minimum, maximum, average and percentiles of the durations of completed runs
 * and steps.
 */
@Component
public final class DurationReportService {
  private final TransactionRunner transactionRunner;

  public DurationReportService(TransactionRunner transactionRunner) {
    this.transactionRunner = transactionRunner;
  }

  public DurationReport getDurationReport(DurationQuery query) {
    return transactionRunner.runReadOnly(sql ->
        query.orderId() == null
            ? new AggregateDurationQuery(sql, query).buildReport()
            : new PerOrderDurationQuery(sql, query).buildReport());
  }
}
