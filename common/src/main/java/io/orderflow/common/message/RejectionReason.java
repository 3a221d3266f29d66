package io.orderflow.common.message;

/** The code and message of a rejection, without the source record. */
public record RejectionReason(RejectionCode code, String message) {}
