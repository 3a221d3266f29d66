package io.orderflow.engine.execution;

import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Transition;

/** Publishes the transitions, job requests and job cancellations of orders. */
public interface OutputPublisher {
  void publishTransition(Transition transition);

  void publishJobRequest(String queue, JobRequest request);

  void publishJobCancellation(JobCancellation cancellation);
}
