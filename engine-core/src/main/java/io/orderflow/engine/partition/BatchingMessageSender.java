package io.orderflow.engine.partition;

import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.messaging.MessageSender;
import io.orderflow.engine.state.StateCodec;
import io.orderflow.engine.state.UnsupportedFormatException;
import io.orderflow.engine.timer.Watermark;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Sends the messages of one partition. Messages to the same target partition are batched and keep
 * their order.
 */
final class BatchingMessageSender implements MessageSender {
  static final StateCodec CODEC = new StateCodec(MessageTypes.ALL);

  /**
   * A batch is sent when it reaches this size. It is small because a batch is processed in one time
   * slice.
   */
  private static final int BATCH_SIZE_BYTES = 8 << 10;

  private static final class MessageBatch {
    final List<byte[]> messages = new ArrayList<>();
    int sizeBytes;
  }

  private final PartitionContext partitionContext;
  private final InputBatch batch;
  private final StateCodec codec;
  private final Map<Integer, MessageBatch> pendingBatches = new TreeMap<>();

  BatchingMessageSender(PartitionContext partitionContext, InputBatch batch, StateCodec codec) {
    this.codec = codec;
    this.partitionContext = partitionContext;
    this.batch = batch;
  }

  @Override
  public void send(String address, InternalMessage message) {
    addToBatch(partitionContext.getOwnerPartition(address), codec.encode(message));
  }

  @Override
  public boolean isLocal(String address) {
    return partitionContext.getOwnerPartition(address) == partitionContext.getPartitionId();
  }

  @Override
  public void sendToAll(InternalMessage message) {
    sendToOthers(message);
    sendToSelf(message);
  }

  @Override
  public void sendToSelf(InternalMessage message) {
    addToBatch(partitionContext.getPartitionId(), codec.encode(message));
  }

  void sendToOthers(InternalMessage message) {
    byte[] encodedMessage = codec.encode(message);
    for (int partitionId = 0; partitionId < partitionContext.getPartitionCount(); partitionId++) {
      if (partitionId != partitionContext.getPartitionId()) {
        addToBatch(partitionId, encodedMessage);
      }
    }
  }

  /** Decodes a batch. A message that cannot be decoded is reported and skipped. */
  List<InternalMessage> decodeBatch(byte[] batch) {
    try {
      return decodeMessages(batch);
    } catch (UnsupportedFormatException e) {
      throw e;
    } catch (RuntimeException | StackOverflowError _) {
      // Decoding the messages one at a time throws again, and that is reported.
      return decodeOrSkip(() -> codec.split(batch)).stream()
          .flatMap(message -> decodeOrSkip(() -> decodeMessages(message)).stream())
          .toList();
    }
  }

  private List<InternalMessage> decodeMessages(byte[] batch) {
    List<InternalMessage> messages = List.copyOf(codec.decodeAll(batch, InternalMessage.class));
    for (InternalMessage message : messages) {
      if (message instanceof Watermark.Mark mark) {
        Objects.checkIndex(mark.partition(), partitionContext.getPartitionCount());
      }
    }
    return messages;
  }

  private <T> List<T> decodeOrSkip(Supplier<List<T>> decoder) {
    try {
      return decoder.get();
    } catch (RuntimeException | StackOverflowError e) {
      partitionContext.reportFault("an internal message that cannot be decoded", e);
      return List.of();
    }
  }

  /** Sends all pending batches. */
  void flush() {
    pendingBatches.forEach(this::sendBatch);
    pendingBatches.clear();
  }

  /**
   * Sends {@code message} to this partition as a record of its own, so that it gets a whole time
   * slice.
   */
  void sendToSelfUnbatched(InternalMessage message) {
    byte[] bytes = codec.encode(message);
    batch.addMessage(
        bytes, () -> partitionContext.sendBatch(partitionContext.getPartitionId(), bytes));
  }

  private void addToBatch(int partitionId, byte[] encodedMessage) {
    batch.addMessage(encodedMessage, () -> appendToBatch(partitionId, encodedMessage));
  }

  private void appendToBatch(int partitionId, byte[] message) {
    MessageBatch batch = pendingBatches.computeIfAbsent(partitionId, _ -> new MessageBatch());
    batch.messages.add(message);
    batch.sizeBytes += message.length;
    if (batch.sizeBytes >= BATCH_SIZE_BYTES) {
      sendBatch(partitionId, batch);
      pendingBatches.remove(partitionId);
    }
  }

  private void sendBatch(int partitionId, MessageBatch batch) {
    partitionContext.sendBatch(partitionId, codec.concatenateValues(batch.messages));
  }
}
