package io.orderflow.engine.workflow;

import java.time.Instant;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** The times at which the engine adds an order of a workflow automatically. */
public interface Schedule {
  /** Returns the cron expression and zone, which identify the schedule across workflow versions. */
  String getSource();

  ObjectNode variables();

  /** Returns the first fire time after {@code time}, or empty if there is none. */
  Optional<Instant> findNextFireTime(Instant time);
}
