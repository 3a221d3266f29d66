package io.orderflow.engine.workflow;

import java.util.List;

/** Which inbound nodes a graph node waits for. */
public sealed interface Join {
  Join ALL = new All();

  record All() implements Join {}

  record Count(int count) implements Join {}

  /** Waits for the nodes with these indexes in the graph. */
  record Listed(List<Integer> nodes) implements Join {}

  record Active() implements Join {}
}
