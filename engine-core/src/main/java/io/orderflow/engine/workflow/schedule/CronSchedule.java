package io.orderflow.engine.workflow.schedule;

import io.orderflow.engine.workflow.Schedule;
import java.time.Instant;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * A schedule that adds an order with {@code variables} at each fire time of {@code cronExpression}.
 */
public record CronSchedule(ZonedCronExpression cronExpression, ObjectNode variables)
    implements Schedule {
  @Override
  public String getSource() {
    return cronExpression.toString();
  }

  @Override
  public Optional<Instant> findNextFireTime(Instant time) {
    return cronExpression.findNextFireTime(time);
  }
}
