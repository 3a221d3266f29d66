package io.orderflow.latecomer.detector;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.orderflow.common.alert.Latecomer.WaitLocation;
import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import org.jspecify.annotations.Nullable;

/**
 * A step at which a run is waiting.
 *
 * @param syncSession set while the step waits at a sync point
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"stepNumber", "waitLocation", "syncSession"})
record OpenStep(long stepNumber, WaitLocation waitLocation, @Nullable SyncSession syncSession) {
  private static final int MAX_FIELD_CHARS = 1024;

  /**
   * Converts a waiting or started {@code transition}. Returns null for a started block, because the
   * run waits at its nested steps.
   */
  static @Nullable OpenStep of(Transition.OfStep transition) {
    Transition.Execution step = transition.execution();
    Transition.Wait wait = transition.waiting();
    if (wait != null) {
      SyncSession syncSession =
          (wait.session() == null || wait.needs() == null)
              ? null
              : new SyncSession(
                  replaceLoneSurrogates(wait.on()),
                  replaceLoneSurrogates(wait.session()),
                  wait.needs());
      return new OpenStep(
          step.stepNumber(),
          sanitize(new WaitLocation(step.step(), wait.reason(), wait.on())),
          syncSession);
    }
    if (StepKind.isBlockKind(step.kind())) {
      return null;
    }
    Transition.Task task = transition.task();
    String waitTarget =
        task == null ? step.job() : task.agent() != null ? task.agent() : task.role();
    return new OpenStep(
        step.stepNumber(), sanitize(new WaitLocation(step.step(), step.kind(), waitTarget)), null);
  }

  /** Bounds each field, since a task's agent or role can be as long as a variable. */
  static WaitLocation sanitize(WaitLocation location) {
    return new WaitLocation(
        location.step() == null ? null : sanitizeField(location.step()),
        sanitizeField(location.reason()),
        location.on() == null ? null : sanitizeField(location.on()));
  }

  static String sanitizeField(String text) {
    return replaceLoneSurrogates(Strings.truncate(text, MAX_FIELD_CHARS));
  }

  /** Replaces each with {@code ?}, as store keys do. CBOR cannot encode a lone surrogate. */
  private static String replaceLoneSurrogates(String text) {
    return Strings.isWellFormed(text) ? text : new String(text.getBytes(UTF_8), UTF_8);
  }
}
