package io.orderflow.latecomer.detector;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.latecomer.rule.LatenessResult;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Sends conditional deletes, which the engine rejects if the run has advanced. It repeats the same
 * delete only after {@code RESEND_DELAY}.
 */
final class DeleteThrottle {
  private static final Duration RESEND_DELAY = Duration.ofSeconds(30);

  private record SentDelete(long seq, Instant sentAt) {}

  private final DetectorContext detectorContext;
  private final Map<String, SentDelete> sentByRunId = new HashMap<>();

  DeleteThrottle(DetectorContext detectorContext) {
    this.detectorContext = detectorContext;
  }

  /**
   * Allows deletes older than {@code RESEND_DELAY} to be sent again. They are sent outside a
   * transaction, so one without effect may have been lost.
   */
  void removeExpiredEntries(Instant now) {
    sentByRunId
        .values()
        .removeIf(sentDelete -> sentDelete.sentAt().plus(RESEND_DELAY).isBefore(now));
  }

  void sendDeleteIfNew(OpenRun run, LatenessResult lateness, Instant now) {
    SentDelete previousDelete = sentByRunId.get(run.runId);
    if (previousDelete == null || previousDelete.seq() != run.seq) {
      sentByRunId.put(run.runId, new SentDelete(run.seq, now));
      detectorContext.sendDelete(
          new OrderEvent.Delete(
              run.orderId, lateness.toEventId(), lateness.formatReason(), run.runId, run.seq));
    }
  }
}
