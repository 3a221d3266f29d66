package io.orderflow.report.analytics;

import io.orderflow.common.http.OpenOrderReport;
import io.orderflow.report.storage.TransactionRunner;
import org.springframework.stereotype.Component;

/** Reports running and suspended orders. */
@Component
public final class OpenOrderReportService {
  private final TransactionRunner transactionRunner;

  public OpenOrderReportService(TransactionRunner transactionRunner) {
    this.transactionRunner = transactionRunner;
  }

  /** Reports the open steps of all runs that have not ended. */
  public OpenOrderReport getRunningReport(OpenOrderQuery query) {
    return transactionRunner.runReadOnly(
        sql -> new OpenOrderReportBuilder(sql, query, false).buildReport());
  }

  /** Reports the waiting steps and the suspended runs. */
  public OpenOrderReport getSuspendedReport(OpenOrderQuery query) {
    return transactionRunner.runReadOnly(
        sql -> new OpenOrderReportBuilder(sql, query, true).buildReport());
  }
}
