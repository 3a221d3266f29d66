package io.orderflow.platform.kafka;

import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;

/**
 * A flag in the metadata of a task's committed offsets. It outlives the task's changelogs, so it
 * tells a task whose state was deleted from one that never had any.
 */
public final class CommitMarker {
  private static final String KEY = "orderflow.has-state";

  private CommitMarker() {}

  /** Sets the flag for the following commits. Returns whether an earlier commit had it. */
  public static boolean getAndSet(ProcessorContext<?, ?> context) {
    var internal = (InternalProcessorContext<?, ?>) context;
    boolean wasSet = internal.processorMetadataForKey(KEY) != null;
    internal.addProcessorMetadataKeyValue(KEY, 1);
    return wasSet;
  }
}
