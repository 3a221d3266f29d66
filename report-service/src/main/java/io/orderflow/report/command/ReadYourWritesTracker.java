package io.orderflow.report.command;

import static io.orderflow.report.jooq.Tables.OFFSETS;

import io.orderflow.client.EventResult;
import io.orderflow.common.kafka.TopicNames;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Provides read-your-writes consistency. The engine's result arrives before the tables contain it,
 * so the next read of that order waits for the tables, and the write does not.
 */
@Component
public final class ReadYourWritesTracker {
  private static final int MAX_TRACKED_KEYS = 10_000;
  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  private record RecordPosition(int partition, long offset) {}

  private final DSLContext sql;
  private final TopicNames topics;
  private final Map<String, RecordPosition> positionsByKey = new LinkedHashMap<>();

  ReadYourWritesTracker(DSLContext sql, TopicNames topics) {
    this.sql = sql;
    this.topics = topics;
  }

  /**
   * Blocks until the stored offset passes the last recorded transition for {@code key}, an order id
   * or job name, or until {@code TIMEOUT} elapses.
   */
  public void awaitStored(String key) {
    RecordPosition position = findLastPosition(key);
    long deadlineNanos = System.nanoTime() + TIMEOUT.toNanos();
    while (position != null && !isStored(position) && System.nanoTime() - deadlineNanos < 0) {
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  synchronized void recordWrite(String key, EventResult.Applied result) {
    positionsByKey.remove(key);
    positionsByKey.put(key, new RecordPosition(result.partition(), result.offset()));
    if (positionsByKey.size() > MAX_TRACKED_KEYS) {
      positionsByKey.remove(positionsByKey.keySet().iterator().next());
    }
  }

  private synchronized @Nullable RecordPosition findLastPosition(String key) {
    return positionsByKey.get(key);
  }

  private boolean isStored(RecordPosition position) {
    return sql.fetchExists(
        OFFSETS,
        OFFSETS.TOPIC.eq(topics.getTransitionsTopic()),
        OFFSETS.PARTITION.eq(position.partition()),
        OFFSETS.NEXT_OFFSET.gt(position.offset()));
  }
}
