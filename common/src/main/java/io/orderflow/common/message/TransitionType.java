package io.orderflow.common.message;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code type} of a transition. */
public enum TransitionType {
  ORDER_SCHEDULED,
  ORDER_STARTED,
  ORDER_SUSPENDED,
  ORDER_RESUMED,
  ORDER_SIGNALLED,
  ORDER_TERMINATING,
  ORDER_COMPLETED,
  ORDER_FAILED,
  ORDER_CANCELLED,
  ORDER_DELETED,
  STEP_WAITING,
  STEP_STARTED,
  STEP_ACTIVATED,
  STEP_COMPLETED,
  STEP_FAILED,
  STEP_CANCELLED,
  STEP_SKIPPED,
  TASK_CLAIMED,
  TASK_RELEASED,
  JOB_STOPPED,
  JOB_UNSTOPPED,
  QUEUE_REDELIVERED,
  GAPS_ACCEPTED;

  private static final Map<String, TransitionType> BY_WIRE_NAME =
      Stream.of(values()).collect(Collectors.toMap(TransitionType::getWireName, type -> type));

  private final String wireName = name().toLowerCase(Locale.ROOT).replace('_', '.');
  private final String outcome = wireName.substring(wireName.indexOf('.') + 1);

  /** Returns the type with {@code wireName}, or null if this release does not know it. */
  public static @Nullable TransitionType of(String wireName) {
    return BY_WIRE_NAME.get(wireName);
  }

  @JsonValue
  public String getWireName() {
    return wireName;
  }

  /** Returns the part of the wire name after the dot, such as {@code completed}. */
  public String getOutcome() {
    return outcome;
  }

  public boolean isOrderEnd() {
    return this == ORDER_COMPLETED
        || this == ORDER_FAILED
        || this == ORDER_CANCELLED
        || this == ORDER_DELETED;
  }

  public boolean isStepEnd() {
    return this == STEP_COMPLETED
        || this == STEP_FAILED
        || this == STEP_CANCELLED
        || this == STEP_SKIPPED;
  }
}
