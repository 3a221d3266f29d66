package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.engine.execution.OutputPublisher;
import io.orderflow.engine.state.RecordSizeException;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds a partition's outputs until their {@link InputBatch} commits. Each output is encoded and
 * its size is checked when it is added, so that a failure belongs to the input that caused it.
 */
final class OutputBuffer implements OutputPublisher {
  private final PartitionContext partitionContext;
  private final List<Runnable> outputs = new ArrayList<>();
  private long sizeBytes;

  OutputBuffer(PartitionContext partitionContext) {
    this.partitionContext = partitionContext;
  }

  @Override
  public void publishTransition(Transition transition) {
    byte[] json = replaceSurrogates(TransitionCodec.encode(transition));
    addOutput(json, "A transition", () -> partitionContext.publishTransition(transition, json));
  }

  @Override
  public void publishJobRequest(String queue, JobRequest request) {
    byte[] json = replaceSurrogates(Json.serialize(request));
    addOutput(
        json, "A job request", () -> partitionContext.publishJobRequest(queue, request, json));
  }

  @Override
  public void publishJobCancellation(JobCancellation cancellation) {
    byte[] json = replaceSurrogates(Json.serialize(cancellation));
    addOutput(
        json,
        "A job cancellation",
        () -> partitionContext.publishJobCancellation(cancellation, json));
  }

  void addRejection(Rejection rejection) {
    byte[] json = replaceSurrogates(Json.serialize(rejection));
    addOutput(json, "A rejection", () -> partitionContext.publishRejection(rejection, json));
  }

  /** Adds the action that publishes {@code value}, or throws if {@code value} is too large. */
  void addOutput(byte[] value, String description, Runnable publish) {
    sizeBytes += RecordSizeException.checkSize(value, description).length;
    outputs.add(publish);
  }

  long getSizeBytes() {
    return sizeBytes;
  }

  void flush() {
    outputs.forEach(Runnable::run);
    clear();
  }

  void clear() {
    outputs.clear();
    sizeBytes = 0;
  }

  private static byte[] replaceSurrogates(byte[] json) {
    return requireNonNullElse(SurrogateEscapes.replaceUnpaired(json), json);
  }
}
