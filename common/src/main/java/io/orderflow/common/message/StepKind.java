package io.orderflow.common.message;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of step. The wire name is the YAML keyword and the {@code kind} of a transition. */
public enum StepKind {
  JOB,
  SQL,
  EMAIL,
  TASK,
  SET,
  IF,
  STEPS,
  PARALLEL,
  FOREACH,
  REPEAT,
  GRAPH,
  GROUP,
  SYNC,
  AWAIT,
  SLEEP,
  CALL,
  ADD_ORDER,
  TRY,
  FAIL,
  NOOP;

  private static final Map<String, StepKind> BY_WIRE_NAME =
      Stream.of(values()).collect(Collectors.toMap(StepKind::getWireName, kind -> kind));

  private final String wireName = name().toLowerCase(Locale.ROOT).replace('_', '-');

  /** Returns null for a kind that this release does not know. */
  public static @Nullable StepKind of(String wireName) {
    return BY_WIRE_NAME.get(wireName);
  }

  /** Whether {@code wireName} names a kind that {@link #isBlock}. */
  public static boolean isBlockKind(String wireName) {
    StepKind kind = of(wireName);
    return kind != null && kind.isBlock();
  }

  @JsonValue
  public String getWireName() {
    return wireName;
  }

  /** Whether a step of this kind runs other steps of the same order. */
  public boolean isBlock() {
    return switch (this) {
      case IF, STEPS, PARALLEL, FOREACH, REPEAT, GRAPH, GROUP, TRY -> true;
      case JOB, SQL, EMAIL, TASK, SET, SYNC, AWAIT, SLEEP, CALL, ADD_ORDER, FAIL, NOOP -> false;
    };
  }
}
