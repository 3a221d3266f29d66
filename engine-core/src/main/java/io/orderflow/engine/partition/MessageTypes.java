package io.orderflow.engine.partition;

import io.orderflow.engine.barrier.BarrierCheck;
import io.orderflow.engine.barrier.BarrierMessage;
import io.orderflow.engine.barrier.UnaddressedBarrierRelease;
import io.orderflow.engine.execution.OrderMessage;
import io.orderflow.engine.lock.GroupLockMessage;
import io.orderflow.engine.lock.UnaddressedLockRelease;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.recovery.RecoveryMessage;
import io.orderflow.engine.timer.Watermark;
import io.orderflow.engine.timer.WatermarkTicker;
import java.util.List;
import java.util.stream.Stream;

/** The implementations of {@code InternalMessage}. */
final class MessageTypes {
  /** The messages that {@link MessageDispatcher} applies as inputs. */
  static final List<Class<?>> DISPATCHED =
      listImplementations(
          FrameNotification.class,
          OrderMessage.class,
          RoutingMessage.class,
          GroupLockMessage.class,
          UnaddressedLockRelease.class,
          BarrierMessage.class,
          BarrierCheck.class,
          UnaddressedBarrierRelease.class,
          RecoveryMessage.class);

  /** The messages that advance time, which {@link PartitionProcessor} handles itself. */
  private static final List<Class<?>> CLOCK =
      List.of(
          Watermark.Tick.class,
          Watermark.Mark.class,
          WatermarkTicker.Activate.class,
          TimerDispatcher.Continue.class);

  static final List<Class<?>> ALL = Stream.concat(DISPATCHED.stream(), CLOCK.stream()).toList();

  private MessageTypes() {}

  /** Returns {@code types}, with each sealed interface replaced by its records. */
  static List<Class<?>> listImplementations(Class<?>... types) {
    return Stream.of(types)
        .<Class<?>>flatMap(
            type -> type.isSealed() ? Stream.of(type.getPermittedSubclasses()) : Stream.of(type))
        .toList();
  }
}
