package io.orderflow.spring;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.orderflow.client.JobContext;
import io.orderflow.client.JobFailedException;
import io.orderflow.client.JobHandler;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Dispatches the jobs of one queue to their methods, each in an {@code orderflow.job} observation.
 */
final class QueueHandler implements JobHandler {
  private final String queue;
  private final Map<String, JobMethod> methodsByJob = new TreeMap<>();
  private final ObservationRegistry observations;

  /**
   * Creates the handler.
   *
   * @throws IllegalStateException if two of {@code methods} handle the same job
   */
  QueueHandler(String queue, List<JobMethod> methods, ObservationRegistry observations) {
    this.queue = queue;
    this.observations = observations;
    for (JobMethod method : methods) {
      JobMethod duplicate = methodsByJob.put(method.job, method);
      if (duplicate != null) {
        throw new IllegalStateException(
            "The @JobWorker methods %s and %s both handle the job '%s' of the queue '%s'."
                .formatted(duplicate, method, method.job, queue));
      }
    }
  }

  /**
   * Returns the concurrency that the annotations set, or {@code defaultConcurrency}.
   *
   * @throws IllegalStateException if they set different values
   */
  int getConcurrency(int defaultConcurrency) {
    List<Integer> values =
        methodsByJob.values().stream()
            .map(method -> method.concurrency)
            .filter(concurrency -> concurrency > 0)
            .distinct()
            .toList();
    if (values.size() > 1) {
      throw new IllegalStateException(
          "The @JobWorker methods %s share the queue '%s', so they must set one concurrency, but set %s."
              .formatted(methodsByJob.values(), queue, values));
    }
    return values.isEmpty() ? defaultConcurrency : values.getFirst();
  }

  @Override
  public @Nullable Object handleJob(JobContext job) throws Exception {
    JobMethod method = methodsByJob.get(job.getRequest().job());
    if (method == null) {
      // Retryable, because a newer instance of the application may have the method.
      throw JobFailedException.retryable(
          "unknown-job",
          "No @JobWorker method of the queue '%s' handles the job %s. Its jobs: %s."
              .formatted(
                  queue,
                  Strings.quote(job.getRequest().job()),
                  String.join(", ", methodsByJob.keySet())));
    }
    Observation observation =
        Observation.createNotStarted("orderflow.job", observations)
            .contextualName("job " + method.job)
            .lowCardinalityKeyValue("queue", queue)
            .lowCardinalityKeyValue("job", method.job)
            .highCardinalityKeyValue("order.id", job.getRequest().orderId())
            .start();
    boolean completed = false;
    try (var _ = observation.openScope()) {
      Object result = method.handleJob(job);
      completed = !(result instanceof OrderEvent.FailJob);
      return result;
    } catch (Throwable e) {
      observation.error(e);
      throw e;
    } finally {
      observation.lowCardinalityKeyValue("outcome", getOutcome(job, completed)).stop();
    }
  }

  private static String getOutcome(JobContext job, boolean completed) {
    if (completed) {
      return "completed";
    }
    return switch (job.getStopReason()) {
      case null -> "failed";
      case CANCELLED -> "cancelled";
      case SHUTDOWN -> "interrupted";
    };
  }
}
