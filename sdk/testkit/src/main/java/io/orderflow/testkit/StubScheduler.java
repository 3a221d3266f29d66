package io.orderflow.testkit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orderflow.common.message.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Chooses the stub of each attempt, and holds its response until it is due. */
final class StubScheduler {
  record PendingResponse(
      Instant dueTime, long sequenceNumber, Attempt attempt, JobStub.Response response) {}

  /** The scope in which the entries of a stub list are counted. */
  private record CounterKey(String rootOrderId, String name, @Nullable Integer itemIndex) {}

  private final Map<String, List<JobStub>> stubsByName = new HashMap<>();
  private final Map<CounterKey, Integer> attemptCounts = new HashMap<>();
  private final List<Attempt> unansweredAttempts = new ArrayList<>();
  private final Queue<PendingResponse> pendingResponses =
      new PriorityQueue<>(
          Comparator.comparing(PendingResponse::dueTime)
              .thenComparingLong(PendingResponse::sequenceNumber));
  private boolean completesOtherJobs;
  private long nextSequenceNumber;

  void setStubs(String name, List<JobStub> stubs, Instant now) {
    stubsByName.put(name, List.copyOf(stubs));
    rescheduleAttempts(now);
  }

  void completeOtherJobs(Instant now) {
    completesOtherJobs = true;
    rescheduleAttempts(now);
  }

  /** Schedules the response to {@code attempt}, and returns its delay, or zero if it has none. */
  @CanIgnoreReturnValue
  Duration scheduleResponse(Attempt attempt, Instant now) {
    JobStub stub = selectStub(attempt);
    if (stub.response instanceof JobStub.NoResponse) {
      unansweredAttempts.add(attempt);
      return Duration.ZERO;
    }
    pendingResponses.add(
        new PendingResponse(now.plus(stub.delay), nextSequenceNumber++, attempt, stub.response));
    return stub.delay;
  }

  Optional<Instant> findNextDueTime() {
    return Optional.ofNullable(pendingResponses.peek()).map(PendingResponse::dueTime);
  }

  Optional<PendingResponse> takeDueResponse(Instant now) {
    return findNextDueTime().filter(time -> !time.isAfter(now)).map(_ -> pendingResponses.remove());
  }

  /**
   * Removes the oldest attempt that no stub answers. An open attempt has priority over one that was
   * cancelled or has timed out.
   */
  Optional<Attempt> takeUnansweredAttempt(String orderId, String name) {
    Optional<Attempt> match =
        unansweredAttempts.stream()
            .filter(attempt -> attempt.hasName(name))
            .filter(attempt ->
                attempt.order().getOrderId().equals(orderId)
                    || attempt.order().getRootOrderId().equals(orderId))
            .min(Comparator.comparing(attempt -> !attempt.isOpen()));
    match.ifPresent(unansweredAttempts::remove);
    return match;
  }

  private void rescheduleAttempts(Instant now) {
    List<Attempt> openAttempts = unansweredAttempts.stream().filter(Attempt::isOpen).toList();
    unansweredAttempts.removeIf(Attempt::isOpen);
    openAttempts.forEach(attempt -> scheduleResponse(attempt, now));
  }

  /** Returns the next stub for the attempt's step id or, without one, for its job name. */
  private JobStub selectStub(Attempt attempt) {
    Transition.Execution execution = attempt.start().execution();
    String name = execution.step();
    if (!stubsByName.containsKey(name) && attempt.request() != null) {
      name = attempt.request().job();
    }
    List<JobStub> stubs = stubsByName.get(name);
    if (stubs == null) {
      return completesOtherJobs && attempt.request() != null
          ? JobStub.complete()
          : JobStub.noResponse();
    }
    var key = new CounterKey(attempt.order().getRootOrderId(), name, execution.index());
    return stubs.get(Math.min(attemptCounts.merge(key, 1, Integer::sum), stubs.size()) - 1);
  }
}
