package io.orderflow.client;

import io.orderflow.common.message.Strings;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes jobs from queues, executes each on a virtual thread, and sends its heartbeats and result.
 *
 * <p>A job may run for any time. Adding, removing or stopping a worker repeats no finished job, and
 * runs none in two workers at once. A crash may repeat a job, but never loses one.
 *
 * {@snippet :
 * JobWorker worker =
 *     JobWorker.builder(KafkaClientConfig.of("localhost:9092"), "charge")
 *         .start(job -> new Receipt(payments.charge(job.getInput(Charge.class))));
 * Runtime.getRuntime().addShutdownHook(new Thread(worker::close));
 * }
 */
public final class JobWorker implements AutoCloseable {
  private static final Duration DEFAULT_GRACE_PERIOD = Duration.ofSeconds(10);

  private final JobPoller poller;
  private final Thread pollThread;

  private JobWorker(JobPoller poller, String groupName) {
    this.poller = poller;
    this.pollThread = Thread.ofPlatform().daemon(false).name("worker-" + groupName).start(poller);
  }

  /** Returns a builder for a worker of {@code queue}, which is a queue's name and not its topic. */
  public static Builder builder(KafkaClientConfig kafka, String queue) {
    return new Builder(kafka, queue);
  }

  public boolean isRunning() {
    return pollThread.isAlive();
  }

  public WorkerStatus getStatus() {
    WorkerStatus status = poller.getStatus();
    return isRunning() ? status : new WorkerStatus(0, 0, "The worker has stopped.", null);
  }

  /** Begins what {@link #stop} does and returns at once, so that several workers stop together. */
  public void requestStop(Duration gracePeriod) {
    poller.requestStop(gracePeriod);
  }

  /**
   * Starts no further job, and waits for the worker to end. Jobs that still run after {@code
   * gracePeriod} are interrupted and stay in their queue. Other workers take over the queue without
   * waiting for that.
   */
  public void stop(Duration gracePeriod) {
    requestStop(gracePeriod);
    try {
      pollThread.join();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** Calls {@link #stop} with a grace period of 10 s. */
  @Override
  public void close() {
    stop(DEFAULT_GRACE_PERIOD);
  }

  /** The settings of a {@link JobWorker}. Each method rejects an invalid value. */
  public static final class Builder {
    private static final int DEFAULT_CONCURRENCY = 16;
    private static final int MAX_WORKER_NAME_CHARS = 200;

    private final KafkaClientConfig kafka;
    private final Set<String> queues = new LinkedHashSet<>();
    private String groupName;
    private @Nullable String workerName;
    private int concurrency = DEFAULT_CONCURRENCY;

    private Builder(KafkaClientConfig kafka, String queue) {
      this.kafka = kafka;
      this.groupName = validateName("queue", queue);
      queues.add(queue);
    }

    /** Takes the jobs of {@code otherQueues} too. */
    public Builder addQueues(Collection<String> otherQueues) {
      otherQueues.forEach(queue -> queues.add(validateName("queue", queue)));
      return this;
    }

    /** Workers with the same {@code groupName} share the jobs. The default is the first queue. */
    public Builder setGroupName(String groupName) {
      this.groupName = validateName("groupName", groupName);
      return this;
    }

    /** Sets the name that reports show with each attempt. The default is {@code PID@HOST}. */
    public Builder setWorkerName(String workerName) {
      if (workerName.isBlank()
          || workerName.length() > MAX_WORKER_NAME_CHARS
          || workerName.chars().anyMatch(Character::isISOControl)) {
        throw new IllegalArgumentException(
            "workerName must have 1 to %d characters and no control character, but is %s."
                .formatted(MAX_WORKER_NAME_CHARS, Strings.quote(workerName)));
      }
      this.workerName = workerName;
      return this;
    }

    /** Sets how many jobs run at once. The default is 16. */
    public Builder setConcurrency(int concurrency) {
      if (concurrency < 1) {
        throw new IllegalArgumentException(
            "concurrency must be at least 1, but is " + concurrency + ".");
      }
      this.concurrency = concurrency;
      return this;
    }

    /** Starts the worker. Kafka and the queues do not have to exist yet. */
    public JobWorker start(JobHandler handler) {
      String name = workerName == null ? createDefaultWorkerName() : workerName;
      return new JobWorker(
          new JobPoller(kafka, groupName, name, new LinkedHashSet<>(queues), concurrency, handler),
          groupName);
    }

    private static String validateName(String parameterName, String name) {
      if (!name.matches("[A-Za-z0-9._-]+")) {
        throw new IllegalArgumentException(
            "%s must consist of letters, digits, '.', '_' and '-', but is %s."
                .formatted(parameterName, Strings.quote(name)));
      }
      return name;
    }

    private static String createDefaultWorkerName() {
      String host;
      try {
        host = InetAddress.getLocalHost().getHostName();
      } catch (UnknownHostException _) {
        host = "localhost";
      }
      return Strings.truncate(ProcessHandle.current().pid() + "@" + host, MAX_WORKER_NAME_CHARS);
    }
  }
}
