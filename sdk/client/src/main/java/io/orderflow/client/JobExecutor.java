package io.orderflow.client;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * Starts jobs on virtual threads, in the order of their requests and up to the concurrency limit,
 * and marks each offset as finished once Kafka has stored the result. Thread-safe.
 */
final class JobExecutor {
  private static final Logger LOG = LoggerFactory.getLogger(JobExecutor.class);

  /** Fetching pauses at this many jobs that wait to start or for their result to be stored. */
  private static final int MAX_BUFFERED_JOBS = 1000;

  private static final long MAX_QUEUED_BYTES = 8 << 20;
  private static final int MAX_REMEMBERED_END_TIMES = 10_000;

  private final JobHandler handler;
  private final JobReporter reporter;
  private final String workerName;
  private final int concurrency;
  private final ThreadFactory threadFactory;
  private final CancelledJobSet cancelledJobs =
      new CancelledJobSet(CancelledJobSet.DEFAULT_GENERATION_SIZE);

  /** Every job that is in one of the next three collections. */
  private final Map<JobKey, Job> jobsByKey = new HashMap<>();

  private final SequencedSet<Job> queuedJobs = new LinkedHashSet<>();

  /** The jobs that a former owner of their partition is running. */
  private final Set<Job> remoteJobs = new LinkedHashSet<>();

  /** The jobs that have started, and whose result is not stored yet. */
  private final Set<Job> activeJobs = new HashSet<>();

  /** When recent long jobs ended. A request that was redelivered before that is a duplicate. */
  private final SequencedMap<JobKey, Long> endTimesMs = new LinkedHashMap<>();

  private long queuedBytes;
  private int runningCount;
  private boolean stopping;

  JobExecutor(
      String groupName,
      String workerName,
      int concurrency,
      JobHandler handler,
      JobReporter reporter) {
    this.handler = handler;
    this.reporter = reporter;
    this.workerName = workerName;
    this.concurrency = concurrency;
    this.threadFactory = Thread.ofVirtual().name("job-" + groupName).factory();
  }

  /** Queues the request in {@code record}, unless its job is finished or already known. */
  void submitRequest(ConsumerRecord<String, byte[]> record, PartitionProgress progress) {
    long offset = record.offset();
    // In this order, because a local job can finish between the two checks.
    if (progress.isLocal(offset) || progress.isFinished(offset)) {
      return;
    }
    JobRequest request = parseRequest(record);
    if (request == null
        || !addJob(
            new Job(request, progress, offset, record.serializedValueSize()), record.timestamp())) {
      progress.markFinished(offset);
    }
  }

  /** Interrupts the job if it runs, and otherwise makes sure that it never starts. */
  synchronized void cancelJob(JobKey key) {
    cancelledJobs.add(key);
    Job job = jobsByKey.get(key);
    if (job != null) {
      job.context.requestStop(StopReason.CANCELLED);
      if (removeFromQueue(job)) {
        startJob(job, false);
      }
    }
  }

  /** Drops the remote jobs that have finished, and queues those that no worker runs any longer. */
  synchronized void reviewRemoteJobs() {
    for (Job job : List.copyOf(remoteJobs)) {
      if (!job.progress.isRemote(job.offset)) {
        remoteJobs.remove(job);
        enqueueJob(job);
      }
    }
  }

  /** Forgets the jobs that have not started here. Their offsets stay unfinished. */
  synchronized void discardWaitingJobs(Predicate<TopicPartition> partitionFilter) {
    for (Job job : List.copyOf(jobsByKey.values())) {
      if (partitionFilter.test(job.progress.getPartition())
          && (removeFromQueue(job) || remoteJobs.remove(job))) {
        jobsByKey.remove(job.key);
      }
    }
  }

  /** Starts no further job. */
  synchronized void stopStartingJobs() {
    stopping = true;
    discardWaitingJobs(_ -> true);
  }

  synchronized void interruptActiveJobs() {
    activeJobs.forEach(job -> job.context.requestStop(StopReason.SHUTDOWN));
  }

  /** Waits up to {@code timeout} for room for more requests, and returns whether there is any. */
  boolean awaitCapacity(Duration timeout) throws InterruptedException {
    return awaitCondition(this::hasCapacity, timeout);
  }

  /** Waits up to {@code timeout} until no job is active, and returns whether none is. */
  boolean awaitIdle(Duration timeout) throws InterruptedException {
    return awaitCondition(activeJobs::isEmpty, timeout);
  }

  synchronized int getRunningCount() {
    return runningCount;
  }

  synchronized int getQueuedCount() {
    return queuedJobs.size();
  }

  /** Returns false if {@code job} duplicates another, whose own offset keeps it from being lost. */
  private synchronized boolean addJob(Job job, long requestTimeMs) {
    if (requestTimeMs <= endTimesMs.getOrDefault(job.key, Long.MIN_VALUE)
        || jobsByKey.putIfAbsent(job.key, job) != null) {
      return false;
    }
    if (job.progress.isRemote(job.offset)) {
      remoteJobs.add(job);
    } else {
      enqueueJob(job);
    }
    return true;
  }

  private void enqueueJob(Job job) {
    if (cancelledJobs.contains(job.key)) {
      job.context.requestStop(StopReason.CANCELLED);
      startJob(job, false);
    } else {
      queuedJobs.add(job);
      queuedBytes += job.sizeBytes;
      startQueuedJobs();
    }
  }

  private boolean removeFromQueue(Job job) {
    boolean removed = queuedJobs.remove(job);
    if (removed) {
      queuedBytes -= job.sizeBytes;
    }
    return removed;
  }

  private void startQueuedJobs() {
    while (runningCount < concurrency && !queuedJobs.isEmpty()) {
      Job job = queuedJobs.getFirst();
      removeFromQueue(job);
      startJob(job, true);
    }
  }

  /** A cancelled job does not {@code countAsRunning}, so that its result waits for no other job. */
  private void startJob(Job job, boolean countAsRunning) {
    if (stopping || job.progress.isFinished(job.offset)) {
      jobsByKey.remove(job.key);
      return;
    }
    job.progress.markStarted(job.offset);
    activeJobs.add(job);
    runningCount += countAsRunning ? 1 : 0;
    threadFactory.newThread(() -> runJob(job, countAsRunning)).start();
  }

  private void runJob(Job job, boolean countAsRunning) {
    try {
      reporter.startHeartbeats(job);
      OrderEvent.JobResult result = job.execute(handler, workerName);
      if (reporter.stopHeartbeats(job) && !job.isAbandoned()) {
        rememberEndTime(job);
      }
      if (result == null) {
        removeActiveJob(job);
      } else {
        reporter.sendResult(job, result, () -> removeActiveJob(job));
      }
    } finally {
      if (countAsRunning) {
        startNextJob();
      }
    }
  }

  private synchronized void startNextJob() {
    runningCount--;
    startQueuedJobs();
  }

  private synchronized void rememberEndTime(Job job) {
    endTimesMs.put(job.key, System.currentTimeMillis());
    if (endTimesMs.size() > MAX_REMEMBERED_END_TIMES) {
      endTimesMs.pollFirstEntry();
    }
  }

  private synchronized void removeActiveJob(Job job) {
    if (job.isAbandoned()) {
      job.progress.markAbandoned(job.offset);
    } else {
      job.progress.markFinished(job.offset);
    }
    activeJobs.remove(job);
    jobsByKey.remove(job.key);
    if (hasCapacity()) {
      notifyAll();
    }
  }

  private boolean hasCapacity() {
    return queuedJobs.size() + activeJobs.size() - runningCount < MAX_BUFFERED_JOBS
        && queuedBytes < MAX_QUEUED_BYTES;
  }

  private synchronized boolean awaitCondition(BooleanSupplier condition, Duration timeout)
      throws InterruptedException {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    for (long remainingNanos = timeout.toNanos();
        !condition.getAsBoolean() && remainingNanos > 0;
        remainingNanos = deadlineNanos - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
    }
    return condition.getAsBoolean();
  }

  private static @Nullable JobRequest parseRequest(ConsumerRecord<String, byte[]> record) {
    try {
      JobRequest request =
          record.value() == null ? null : Json.deserialize(record.value(), JobRequest.class);
      if (request != null && JobRequest.TYPE.equals(request.type())) {
        return request;
      }
    } catch (JacksonException e) {
      LOG.debug("Unreadable request", e);
    }
    LOG.warn(
        "Skipped {}-{} at offset {}: the record is not a job request",
        record.topic(),
        record.partition(),
        record.offset());
    return null;
  }
}
