package io.orderflow.engine.timer;

import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.messaging.MessageSender;
import java.time.Duration;
import java.time.Instant;

/**
 * Sends the ticks that advance the watermark: every {@link #ACTIVE_INTERVAL} while any partition is
 * active, and every {@link #IDLE_INTERVAL} while the engine is idle. Each tick costs several
 * transactions.
 */
public final class WatermarkTicker {
  public static final Duration ACTIVE_INTERVAL = Duration.ofSeconds(1);
  public static final Duration IDLE_INTERVAL = Duration.ofSeconds(5);

  /** Work that is due within this duration keeps the engine active. It spans two idle intervals. */
  public static final Duration ACTIVATION_LOOKAHEAD = Duration.ofSeconds(12);

  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

  /**
   * A delay longer than this after activation is attributed to a stall, not to idle mode. The
   * latecomer service allows any tick interval the same duration.
   */
  private static final Duration ACTIVATION_GRACE_PERIOD = Duration.ofMillis(1500);

  /**
   * Activates all partitions, because an active one needs their marks for its watermark. It also
   * acts as a tick.
   */
  @JsonTypeName("wake")
  public record Activate() implements InternalMessage {}

  private final MessageSender messageSender;
  private Instant activeUntil = Instant.EPOCH;
  private Instant idleEndedAt = Instant.EPOCH;
  private long lastTickEpochSecond;
  private boolean idle;

  /** Initially true, because a newly opened partition needs the marks of all partitions. */
  private boolean activityPending = true;

  public WatermarkTicker(MessageSender messageSender) {
    this.messageSender = messageSender;
  }

  /** Sends a tick on the first call in each second, and returns whether it sent one. */
  public boolean sendTickIfDue(Instant now) {
    if (now.getEpochSecond() == lastTickEpochSecond) {
      return false;
    }
    lastTickEpochSecond = now.getEpochSecond();
    if (activityPending && now.plus(IDLE_TIMEOUT).minus(IDLE_INTERVAL).isAfter(activeUntil)) {
      activate(now);
      messageSender.sendToAll(new Activate());
    } else {
      idle = now.isAfter(activeUntil);
      messageSender.sendToSelf(new Watermark.Tick());
    }
    activityPending = false;
    return true;
  }

  /**
   * Records activity on this partition. The next tick activates the other partitions if necessary.
   */
  public void markActive(Instant now) {
    activityPending = true;
    exitIdleMode(now);
  }

  public void activate(Instant now) {
    activeUntil = now.plus(IDLE_TIMEOUT);
    exitIdleMode(now);
  }

  public boolean isIdle() {
    return idle;
  }

  /** Returns true in idle mode, and from one {@link #IDLE_INTERVAL} before it starts. */
  public boolean isIdleSoon(Instant now) {
    return now.plus(IDLE_INTERVAL).isAfter(activeUntil);
  }

  /**
   * Returns whether idle mode explains the time since the previous call, and resets {@code
   * idleEndedAt}.
   */
  public boolean getAndResetWasIdle(Instant now) {
    boolean wasIdle = idle || now.isBefore(idleEndedAt.plus(ACTIVATION_GRACE_PERIOD));
    idleEndedAt = Instant.EPOCH;
    return wasIdle;
  }

  private void exitIdleMode(Instant now) {
    if (idle) {
      idle = false;
      idleEndedAt = now;
    }
  }
}
