package io.orderflow.spring;

import io.orderflow.client.WorkerStatus;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Reports {@code DOWN} while any worker cannot take jobs or report results. */
final class JobWorkerHealthIndicator implements HealthIndicator {
  private final JobWorkerManager manager;

  JobWorkerHealthIndicator(JobWorkerManager manager) {
    this.manager = manager;
  }

  @Override
  public Health health() {
    Map<String, WorkerStatus> statuses = manager.getStatuses();
    Health.Builder health =
        statuses.values().stream().allMatch(status -> status.error() == null)
            ? Health.up()
            : Health.down();
    statuses.forEach((queue, status) -> health.withDetail(queue, createDetails(status)));
    return health.build();
  }

  private static Map<String, Object> createDetails(WorkerStatus status) {
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("running", status.runningCount());
    details.put("queued", status.queuedCount());
    if (status.error() != null) {
      details.put("error", status.error());
    }
    if (status.warning() != null) {
      details.put("warning", status.warning());
    }
    return details;
  }
}
