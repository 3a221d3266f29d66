package io.orderflow.platform.kafka;

import static java.util.Objects.requireNonNull;

import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.ProcessorNode;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.internals.AbstractStoreBuilder;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * Lets a processor write to its stores and sinks just before each commit, inside the transaction.
 *
 * <p>Kafka Streams offers that callback only to cached stores, so this is an empty store that
 * implements the cache interface. Kafka's own cache is unsuitable: it serializes every update, and
 * logs a tombstone for each key that was added and removed between commits. These interfaces are
 * internal to Kafka; {@code KafkaInternalsTest} fails if their semantics change.
 */
public final class PreCommitHookStore implements StateStore, CachedStateStore<Void, Void> {
  public static final String STORE_NAME = "before-commit";

  private @Nullable InternalProcessorContext<?, ?> context;
  private @Nullable Runnable preCommitHook;
  private @Nullable ProcessorNode<?, ?, ?, ?> processorNode;

  public static StoreBuilder<PreCommitHookStore> createStoreBuilder() {
    return new AbstractStoreBuilder<Void, Void, PreCommitHookStore>(
        STORE_NAME, null, null, Time.SYSTEM) {
      @Override
      public PreCommitHookStore build() {
        return new PreCommitHookStore();
      }
    }.withLoggingDisabled();
  }

  /** Registers {@code hook} until the task is closed. Call it from the processor's {@code init}. */
  public void registerHook(Runnable hook) {
    this.preCommitHook = hook;
    this.processorNode = requireNonNull(context).currentNode();
  }

  @Override
  public void flushCache() {
    if (preCommitHook != null) {
      runInProcessorContext(preCommitHook);
    }
  }

  /**
   * Runs {@code action} as the registered processor, so that it can write outside a Kafka Streams
   * callback.
   */
  public void runInProcessorContext(Runnable action) {
    InternalProcessorContext<?, ?> context = requireNonNull(this.context);
    // Writes require a current record context and processor node, and neither is set between
    // records.
    ProcessorNode<?, ?, ?, ?> previousNode = context.currentNode();
    context.setCurrentNode(processorNode);
    ProcessorRecordContext previousRecordContext = context.recordContext();
    context.setRecordContext(
        new ProcessorRecordContext(
            context.currentSystemTimeMs(), -1, -1, null, new RecordHeaders()));
    try {
      action.run();
    } finally {
      context.setRecordContext(previousRecordContext);
      context.setCurrentNode(previousNode);
    }
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    this.context = (InternalProcessorContext<?, ?>) context;
    context.register(root, (_, _) -> {});
  }

  @Override
  public String name() {
    return STORE_NAME;
  }

  @Override
  public boolean persistent() {
    return false;
  }

  @Override
  public boolean isOpen() {
    return context != null;
  }

  @Override
  public void close() {
    context = null;
    preCommitHook = null;
  }

  @Override
  public void clearCache() {}

  @Override
  public boolean setFlushListener(CacheFlushListener<Void, Void> listener, boolean sendOldValues) {
    return false;
  }
}
