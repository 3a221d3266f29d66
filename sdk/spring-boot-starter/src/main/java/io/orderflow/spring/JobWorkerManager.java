package io.orderflow.spring;

import static java.util.stream.Collectors.groupingBy;

import io.micrometer.observation.ObservationRegistry;
import io.orderflow.client.JobWorker;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.client.WorkerStatus;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;

/**
 * Runs one worker for each queue that has annotated methods. The workers start after all other
 * beans and stop before them, so a job never meets a closed connection pool.
 */
final class JobWorkerManager implements SmartLifecycle {
  private final ConfigurableListableBeanFactory beanFactory;
  private final KafkaClientConfig kafka;
  private final OrderflowProperties.Worker settings;
  private final ObjectProvider<ObservationRegistry> observations;
  private final Map<String, JobWorker> workersByQueue = new ConcurrentHashMap<>();
  private volatile boolean running;

  JobWorkerManager(
      ConfigurableListableBeanFactory beanFactory,
      KafkaClientConfig kafka,
      OrderflowProperties.Worker settings,
      ObjectProvider<ObservationRegistry> observations) {
    this.beanFactory = beanFactory;
    this.kafka = kafka;
    this.settings = settings;
    this.observations = observations;
  }

  /** Returns the status of each started worker, sorted by queue. */
  Map<String, WorkerStatus> getStatuses() {
    Map<String, WorkerStatus> statuses = new TreeMap<>();
    workersByQueue.forEach((queue, worker) -> statuses.put(queue, worker.getStatus()));
    return statuses;
  }

  @Override
  public void start() {
    // Every queue is validated before the first one takes a job.
    List<Runnable> startActions =
        JobMethodScanner.findJobMethods(beanFactory).stream()
            .collect(groupingBy(method -> method.queue))
            .entrySet()
            .stream()
            .map(entry -> prepareWorker(entry.getKey(), entry.getValue()))
            .toList();
    running = true;
    if (settings.enabled()) {
      startActions.forEach(Runnable::run);
    }
  }

  /** Blocks, so that Spring's timeout for a shutdown phase does not shorten the grace period. */
  @Override
  public void stop() {
    workersByQueue.values().forEach(worker -> worker.requestStop(settings.gracePeriod()));
    workersByQueue.values().forEach(worker -> worker.stop(settings.gracePeriod()));
    workersByQueue.clear();
    running = false;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  private Runnable prepareWorker(String queue, List<JobMethod> methods) {
    var handler =
        new QueueHandler(queue, methods, observations.getIfUnique(() -> ObservationRegistry.NOOP));
    JobWorker.Builder builder =
        JobWorker.builder(kafka, queue)
            .setConcurrency(handler.getConcurrency(settings.concurrency()));
    if (settings.name() != null) {
      builder.setWorkerName(settings.name());
    }
    return () -> workersByQueue.put(queue, builder.start(handler));
  }
}
