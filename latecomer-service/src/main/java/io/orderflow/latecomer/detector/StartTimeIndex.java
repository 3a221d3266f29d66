package io.orderflow.latecomer.detector;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.orderflow.common.state.StateKey;
import io.orderflow.latecomer.rule.StartTime;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * An index of the open runs of one workflow and plan day, sorted by start time, so the late runs
 * form a prefix. Positions are uptime values. The cursors are not stored and only reduce scanning.
 */
final class StartTimeIndex {
  record Id(String workflow, LocalDate planDay) {}

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"orderId", "start"})
  record Entry(String orderId, StartTime start) {}

  /** The positions up to which one check has counted and alerted. */
  private static final class ScanCursor {
    long countedBefore;
    long count;
    long alertedBefore;
  }

  private final TypedStateStore store;
  private final Id id;
  private final StateKey prefix;
  private final Map<String, ScanCursor> cursorsByCheck = new HashMap<>();
  private long size;

  /** The lower bound of all entries. Scans start here to skip the store's tombstones. */
  private long minPosition;

  StartTimeIndex(TypedStateStore store, Id id, long size) {
    this.store = store;
    this.id = id;
    this.prefix =
        KeyPrefix.INDEX_ENTRY.toKey().append(id.workflow()).append(id.planDay().toString());
    this.size = size;
  }

  Id getId() {
    return id;
  }

  long size() {
    return size;
  }

  void addRun(OpenRun run) {
    long position = run.start.uptimeMs();
    store.put(createKey(run), new Entry(run.orderId, run.start));
    adjustCounts(position, 1);
    minPosition = Math.min(minPosition, position);
    cursorsByCheck
        .values()
        .forEach(cursor -> cursor.alertedBefore = Math.min(cursor.alertedBefore, position));
  }

  void removeRun(OpenRun run) {
    store.delete(createKey(run));
    adjustCounts(run.start.uptimeMs(), -1);
  }

  /** Passes the entries before {@code endPosition} to {@code visitor}, until it returns false. */
  void scanBefore(long endPosition, Predicate<Entry> visitor) {
    long startPosition = minPosition;
    minPosition = Math.max(minPosition, endPosition);
    scanRange(
        startPosition,
        endPosition,
        entry -> {
          minPosition = Math.min(minPosition, entry.start().uptimeMs());
          return visitor.test(entry);
        });
  }

  /**
   * Like {@link #scanBefore}, but skips most entries for which {@code visitor} returned true in
   * earlier calls for {@code checkName}.
   */
  void scanUnalerted(String checkName, long endPosition, Predicate<Entry> visitor) {
    ScanCursor cursor = getCursor(checkName);
    long startPosition = cursor.alertedBefore;
    cursor.alertedBefore = Math.max(startPosition, endPosition);
    scanRange(
        startPosition,
        endPosition,
        entry -> {
          boolean accepted = visitor.test(entry);
          if (!accepted) {
            cursor.alertedBefore = entry.start().uptimeMs();
          }
          return accepted;
        });
  }

  /**
   * Returns the number of entries before {@code endPosition}. It scans only the range between that
   * and the previous position for {@code checkName}.
   */
  long countBefore(String checkName, long endPosition) {
    ScanCursor cursor = getCursor(checkName);
    long lowPosition = Math.max(minPosition, Math.min(endPosition, cursor.countedBefore));
    long highPosition = Math.max(endPosition, cursor.countedBefore);
    long rangeCount =
        lowPosition < highPosition
            ? store.countRange(prefix.append(lowPosition), prefix.append(highPosition))
            : 0;
    cursor.count += endPosition > cursor.countedBefore ? rangeCount : -rangeCount;
    cursor.countedBefore = endPosition;
    return cursor.count;
  }

  private void scanRange(long startPosition, long endPosition, Predicate<Entry> visitor) {
    if (startPosition < endPosition) {
      store.scanRange(
          prefix.append(startPosition), prefix.append(endPosition), Entry.class, visitor);
    }
  }

  private void adjustCounts(long position, int delta) {
    size += delta;
    for (ScanCursor cursor : cursorsByCheck.values()) {
      if (position < cursor.countedBefore) {
        cursor.count += delta;
      }
    }
  }

  private ScanCursor getCursor(String checkName) {
    return cursorsByCheck.computeIfAbsent(checkName, _ -> new ScanCursor());
  }

  private StateKey createKey(OpenRun run) {
    return prefix.append(run.start.uptimeMs()).append(run.start.wallClockMs()).append(run.orderId);
  }
}
