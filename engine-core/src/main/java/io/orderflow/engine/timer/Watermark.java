package io.orderflow.engine.timer;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.messaging.MessageSender;
import io.orderflow.engine.state.ActiveFormat;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The time before which every event has reached this partition, whichever partition it was appended
 * to.
 *
 * <p>A partition reads its inputs in append-time order. When it reads a tick appended at T, it has
 * therefore applied or forwarded all its events before T, and it broadcasts a {@link Mark}. This
 * state is not stored: the first tick after a restart rebuilds it.
 */
public final class Watermark {
  /** Requests a {@link Mark} from a partition. */
  @JsonTypeName("tick")
  public record Tick() implements InternalMessage {}

  /**
   * States that {@code partition} has applied or forwarded every event appended before {@code
   * beforeMs}, and that its release reads stored formats up to {@code format} (null in format 1).
   */
  @JsonTypeName("mark")
  public record Mark(int partition, long beforeMs, @Nullable Integer format)
      implements InternalMessage {}

  private final int partitionId;
  private final MessageSender messageSender;
  private final ActiveFormat format;
  private final long[] marksMs;
  private long lastSentMarkMs;
  private long watermarkMs;
  private boolean requestPending;

  public Watermark(
      int partitionId, int partitionCount, MessageSender messageSender, ActiveFormat format) {
    this.format = format;
    this.partitionId = partitionId;
    this.messageSender = messageSender;
    this.marksMs = new long[partitionCount];
  }

  /**
   * Returns the watermark, which is {@link Instant#EPOCH} until every partition has sent a mark.
   */
  public Instant getValue() {
    return Instant.ofEpochMilli(watermarkMs);
  }

  /** Requests a mark from every partition, unless a request is pending. */
  public void requestWatermark() {
    if (!requestPending) {
      requestPending = true;
      messageSender.sendToAll(new Tick());
    }
  }

  public void handleTick(Instant appendTime) {
    if (appendTime.toEpochMilli() != lastSentMarkMs) {
      lastSentMarkMs = appendTime.toEpochMilli();
      messageSender.sendToAll(new Mark(partitionId, lastSentMarkMs, format.getNewest()));
    }
  }

  /** Records {@code mark}, and returns whether the watermark advanced. */
  public boolean applyMark(Mark mark) {
    format.recordAnnouncement(mark.partition(), requireNonNullElse(mark.format(), 1));
    marksMs[mark.partition()] = mark.beforeMs();
    long minMarkMs = Arrays.stream(marksMs).min().orElseThrow();
    if (minMarkMs <= watermarkMs) {
      return false;
    }
    watermarkMs = minMarkMs;
    requestPending = false;
    return true;
  }
}
