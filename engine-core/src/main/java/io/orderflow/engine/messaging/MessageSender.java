package io.orderflow.engine.messaging;

/** Sends internal messages to partitions. */
public interface MessageSender {
  /**
   * Sends {@code message} to the partition that owns {@code address}: an order id, or the name of a
   * group lock or barrier.
   */
  void send(String address, InternalMessage message);

  /** Returns whether this partition owns {@code address}. */
  boolean isLocal(String address);

  void sendToAll(InternalMessage message);

  /**
   * Sends {@code message} to this partition. It is processed after the input that is already
   * queued.
   */
  void sendToSelf(InternalMessage message);

  default void notifyFrame(FrameRef frameRef, FrameNotification.Type type) {
    send(frameRef.orderId(), new FrameNotification(frameRef, type));
  }
}
