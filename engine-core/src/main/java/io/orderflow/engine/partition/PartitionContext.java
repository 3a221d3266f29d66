package io.orderflow.engine.partition;

import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.engine.execution.DeduplicationStore;
import io.orderflow.engine.messaging.TimeSlice;
import io.orderflow.engine.recovery.JobTopics;
import io.orderflow.engine.state.OrderedByteStore;
import io.orderflow.engine.state.StoredFormat;
import io.orderflow.engine.workflow.WorkflowProvider;

/**
 * The stores and outputs that the runtime provides to a partition. The service implements it with
 * Kafka Streams.
 */
public interface PartitionContext extends TimeSlice {
  int getPartitionId();

  int getPartitionCount();

  /** Returns the partition that owns {@code address}, such as an order id. */
  int getOwnerPartition(String address);

  OrderedByteStore getByteStore();

  DeduplicationStore.Buckets getDeduplicationBuckets();

  WorkflowProvider getWorkflowProvider();

  JobTopics getJobTopics();

  /** Returns the stored formats of the release that runs this partition. */
  StoredFormat getStoredFormat();

  /**
   * Blocks until {@link #getWorkflowProvider} has every workflow deployed before the current input
   * was sent.
   */
  void awaitDeployments();

  void sendBatch(int partitionId, byte[] batch);

  /** Publishes {@code json}, the encoded {@code transition}. */
  void publishTransition(Transition transition, byte[] json);

  /** Publishes {@code json}, the encoded {@code request}. */
  void publishJobRequest(String queue, JobRequest request, byte[] json);

  /** Publishes {@code json}, the encoded {@code cancellation}. */
  void publishJobCancellation(JobCancellation cancellation, byte[] json);

  /** Publishes {@code json}, the encoded {@code rejection}. */
  void publishRejection(Rejection rejection, byte[] json);

  /** Returns whether {@code exception} comes from the broker or the stores, and must propagate. */
  boolean isInfrastructureFailure(Throwable exception);

  /** Logs and counts an exception that was contained while {@code input} was applied. */
  void reportFault(String input, Throwable exception);

  void publishWatermark(WatermarkRecord watermarkRecord);
}
