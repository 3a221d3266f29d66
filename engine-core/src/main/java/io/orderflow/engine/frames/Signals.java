package io.orderflow.engine.frames;

import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.state.PersistentQueue;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The buffered signals of one run, and the steps that wait for a signal. */
public interface Signals {
  /** Removes the oldest buffered signal called {@code name} and returns its variables, or null. */
  @Nullable ObjectNode pollSignal(String name);

  PersistentQueue<FrameRef> getWaitQueue(String name);
}
