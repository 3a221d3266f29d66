package io.orderflow.common.alert;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;

/** A message on the alerts or deletions topic. It never contains variables. */
public sealed interface Alert {
  String DETECTED = "latecomer.detected";
  String DELETED = "latecomer.deleted";
  String RESOLVED = "latecomer.resolved";

  String type();

  /** Returns the Kafka record key, which is the order id. */
  String toRecordKey();

  /**
   * An alert of type {@link #DETECTED} or {@link #DELETED}. The fields of {@code latecomer} are
   * unwrapped in JSON.
   */
  record Late(String type, Instant at, @JsonUnwrapped Latecomer latecomer) implements Alert {
    @Override
    public String toRecordKey() {
      return latecomer.orderId();
    }
  }

  /**
   * Reports that a run which was detected as late has ended.
   *
   * @param outcome {@code completed}, {@code failed}, {@code cancelled} or {@code deleted}
   */
  record Resolved(
      String type,
      Instant at,
      String orderId,
      String runId,
      String workflow,
      String check,
      String outcome)
      implements Alert {
    @Override
    public String toRecordKey() {
      return orderId;
    }
  }
}
