package io.orderflow.client;

import io.orderflow.common.message.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.KafkaException;

/**
 * An event that has been sent. The client listens for its result until {@link #awaitResult}
 * returns.
 */
public final class PendingEvent {
  private final String eventId;
  private final CompletableFuture<Void> sendFuture;
  private final CompletableFuture<Optional<EventResult>> resultFuture;

  PendingEvent(
      String eventId,
      CompletableFuture<Void> sendFuture,
      CompletableFuture<Optional<EventResult>> resultFuture) {
    this.eventId = eventId;
    this.sendFuture = sendFuture;
    this.resultFuture = resultFuture;
  }

  public String getEventId() {
    return eventId;
  }

  /**
   * Waits for Kafka to store the event, then up to {@code timeout} for its result. Returns empty on
   * timeout; the engine will still process the event.
   *
   * @throws KafkaException if Kafka did not store the event
   */
  public Optional<EventResult> awaitResult(Duration timeout) {
    try {
      sendFuture.join();
      return resultFuture
          .completeOnTimeout(Optional.empty(), timeout.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    } catch (CompletionException e) {
      resultFuture.complete(Optional.empty());
      throw e.getCause() instanceof KafkaException cause ? cause : e;
    }
  }

  /**
   * Returns the result as a future. It completes on a thread of its own, so a dependent action that
   * blocks delays no other result.
   */
  CompletableFuture<EventResult.Applied> toFuture(Duration timeout) {
    return CompletableFuture.supplyAsync(
        () ->
            switch (awaitResult(timeout).orElseThrow(() -> createTimeoutException(timeout))) {
              case EventResult.Applied applied -> applied;
              case EventResult.Rejected(var rejection) ->
                  throw new EventRejectedException(rejection);
            },
        Thread::startVirtualThread);
  }

  private CompletionException createTimeoutException(Duration timeout) {
    return new CompletionException(
        new TimeoutException(
            "Kafka has stored event %s, but the engine has not responded within %s."
                .formatted(eventId, Durations.format(timeout))));
  }
}
