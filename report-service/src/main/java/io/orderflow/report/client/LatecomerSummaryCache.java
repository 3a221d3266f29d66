package io.orderflow.report.client;

import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.report.error.ApiException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Caches a summary of the latecomers, so that the overview page does not block on the latecomer
 * service.
 */
@Component
public final class LatecomerSummaryCache {
  private static final int MAX_ROWS = 200;
  private static final Duration FETCH_TIMEOUT = Duration.ofMillis(100);
  private static final Duration TTL = Duration.ofSeconds(15);

  /**
   * The combined result of all checks.
   *
   * @param lateCount null if unknown
   */
  public record Summary(
      @Nullable Long lateCount,
      @Nullable Latecomer mostOverdue,
      List<String> warnings,
      Instant createdAt) {
    /** Returns the warnings about transitions that Kafka deleted before they were read. */
    public List<String> getGapWarnings() {
      return warnings.stream().filter(CheckResult::isGapWarning).toList();
    }

    public List<String> getOtherWarnings() {
      return warnings.stream().filter(warning -> !CheckResult.isGapWarning(warning)).toList();
    }
  }

  private final LatecomerClient client;
  private @Nullable CompletableFuture<Summary> pendingFetch;
  private volatile @Nullable Summary cachedSummary;

  LatecomerSummaryCache(LatecomerClient client) {
    this.client = client;
  }

  /**
   * Returns a fresh summary if it arrives within {@code FETCH_TIMEOUT}. Otherwise returns the
   * cached one, or an unknown count if that is older than {@code TTL}.
   */
  public Summary getSummary() {
    Summary cached = cachedSummary;
    boolean isFresh = cached != null && cached.createdAt().plus(TTL).isAfter(Instant.now());
    return startFetchIfIdle()
        .copy()
        .completeOnTimeout(
            isFresh ? cached : createUnknownSummary(List.of()),
            FETCH_TIMEOUT.toMillis(),
            TimeUnit.MILLISECONDS)
        .join();
  }

  private synchronized CompletableFuture<Summary> startFetchIfIdle() {
    if (pendingFetch == null || pendingFetch.isDone()) {
      pendingFetch = CompletableFuture.supplyAsync(this::fetchSummary, Thread::startVirtualThread);
    }
    return pendingFetch;
  }

  private Summary fetchSummary() {
    Summary summary;
    try {
      summary = summarizeResults(client.getCheckResults(MAX_ROWS));
    } catch (ApiException exception) {
      summary = createUnknownSummary(List.of(exception.getDetail()));
    }
    cachedSummary = summary;
    return summary;
  }

  /**
   * Merges {@code results}. The count is a lower bound, because several checks may list one run and
   * long lists are truncated.
   */
  private static Summary summarizeResults(List<CheckResult> results) {
    List<Latecomer> latecomers =
        results.stream().flatMap(result -> result.latecomers().stream()).toList();
    long distinctRunCount = latecomers.stream().map(Latecomer::runId).distinct().count();
    return new Summary(
        results.stream().mapToLong(CheckResult::total).reduce(distinctRunCount, Math::max),
        latecomers.stream().min(Latecomer.BY_EXCESS).orElse(null),
        results.stream().flatMap(result -> result.warnings().stream()).distinct().toList(),
        Instant.now());
  }

  private static Summary createUnknownSummary(List<String> warnings) {
    return new Summary(null, null, warnings, Instant.now());
  }
}
