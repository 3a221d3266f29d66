package io.orderflow.engine.frames;

/** Why open work is cancelled. */
public enum CancelReason {
  ORDER_CANCELLED("cancel", true),
  ORDER_DELETED("delete", true),
  ORDER_FAILED("failure", true),
  STEP_FAILED("failure", false),
  TIMEOUT("timeout", false),
  CANCEL_REST("cancel-rest", false);

  private final String wireName;
  private final boolean orderEnd;

  CancelReason(String wireName, boolean orderEnd) {
    this.wireName = wireName;
    this.orderEnd = orderEnd;
  }

  /** Returns the {@code reason} of a {@code job.cancelled} message. */
  public String getWireName() {
    return wireName;
  }

  /** Whether the whole order ends, so that no step follows the cancelled one. */
  boolean isOrderEnd() {
    return orderEnd;
  }
}
