package io.orderflow.engine.frames;

import io.orderflow.engine.messaging.FrameRef;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Formats and parses job and task ids. An id encodes the step's {@code FrameRef}, so a response is
 * routed without an index.
 */
public final class ExecutionIds {
  private static final Pattern ID_PATTERN =
      Pattern.compile("([0-9a-f-]{36})\\.(\\d{1,18})\\.(\\d{1,18})\\.(\\d{1,9})");

  private ExecutionIds() {}

  public static String formatId(FrameRef frameRef) {
    return frameRef.runId()
        + "."
        + frameRef.scopeId()
        + "."
        + frameRef.frameId()
        + "."
        + frameRef.epoch();
  }

  /**
   * Returns the frame reference encoded in {@code id}, or null if {@code id} is not in the engine's
   * format.
   */
  public static @Nullable FrameRef parseId(String orderId, String id) {
    Matcher matcher = ID_PATTERN.matcher(id);
    return matcher.matches()
        ? new FrameRef(
            orderId,
            matcher.group(1),
            Long.parseLong(matcher.group(2)),
            Long.parseLong(matcher.group(3)),
            Integer.parseInt(matcher.group(4)))
        : null;
  }
}
