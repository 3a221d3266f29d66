package io.orderflow.common.message;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why an event was not applied. */
public enum RejectionCode {
  MALFORMED,
  UNKNOWN_TYPE,
  UNKNOWN_WORKFLOW,
  UNKNOWN_ORDER,
  INVALID_VARIABLES,
  WRONG_STATE,
  NOT_ALLOWED,
  TOO_LARGE,
  DUPLICATE_ORDER,
  ORDER_ID_IN_USE,
  STALE_JOB,
  DUPLICATE_EVENT,
  INTERNAL_ERROR;

  @JsonValue
  public String getWireName() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public RejectionReason withMessage(String message) {
    return new RejectionReason(this, message);
  }
}
