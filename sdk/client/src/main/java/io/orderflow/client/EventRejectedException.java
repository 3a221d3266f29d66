package io.orderflow.client;

import io.orderflow.common.message.Rejection;

/** The engine has rejected an event. */
public final class EventRejectedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Rejection rejection;

  EventRejectedException(Rejection rejection) {
    super(rejection.code().getWireName() + ": " + rejection.message());
    this.rejection = rejection;
  }

  public Rejection getRejection() {
    return rejection;
  }
}
