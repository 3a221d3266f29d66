package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.OPEN_STEPS;

import io.orderflow.common.http.Page;
import io.orderflow.report.storage.SqlValueSanitizer;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Queries the waiting and the missing orders of sync steps. */
@Component
public class SyncQueries {
  /** One session of a sync name. */
  @Schema(name = "io.orderflow.report.lookup.SyncQueries.SyncPoint")
  public record SyncPoint(String name, String session, List<Party> parties) {}

  /**
   * A workflow that a sync point requires.
   *
   * @param suspended the number of waiting orders that are suspended, and so cannot be matched
   * @param missing the number of orders that must still arrive or be resumed
   */
  @Schema(name = "io.orderflow.report.lookup.SyncQueries.Party")
  public record Party(
      String workflow, int needs, OrderSample waiting, int suspended, int missing) {}

  private final DSLContext sql;

  SyncQueries(DSLContext sql) {
    this.sql = sql;
  }

  /**
   * Lists the sync points, sorted by name and session. Uses a skip scan, because one sync point may
   * have very many waiters.
   */
  public Page<SyncPoint> listSyncPoints(@Nullable String after, int limit) {
    var points = new ArrayList<SyncPoint>();
    var suspendedCounter = new SuspendedWaiterCounter(sql);
    Condition afterPrevious =
        Cursor.toCondition(
            after, cursor -> createAfterCondition(cursor.getString(0), cursor.getString(1)));
    while (points.size() <= limit) {
      var row =
          sql.select(OPEN_STEPS.WAITING_ON, OPEN_STEPS.SESSION, OPEN_STEPS.NEEDS)
              .from(OPEN_STEPS)
              .where(
                  SuspendedWaiterCounter.WAITS_AT_SYNC,
                  afterPrevious,
                  OPEN_STEPS.SESSION.isNotNull())
              .orderBy(OPEN_STEPS.WAITING_ON, OPEN_STEPS.SESSION)
              .limit(1)
              .fetchOne();
      if (row == null) {
        break;
      }
      points.add(
          getSyncPoint(
              row.value1(),
              row.value2(),
              ColumnMappers.parseNeeds(row.value3()),
              suspendedCounter));
      afterPrevious = createAfterCondition(row.value1(), row.value2());
    }
    return Page.of(points, limit, point -> Cursor.encodeKey(point.name(), point.session()));
  }

  public SyncPoint getSyncPoint(String name, String session, Map<String, Integer> needs) {
    return getSyncPoint(name, session, needs, new SuspendedWaiterCounter(sql));
  }

  private SyncPoint getSyncPoint(
      String name,
      String session,
      Map<String, Integer> needs,
      SuspendedWaiterCounter suspendedCounter) {
    var parties = new ArrayList<Party>();
    needs.forEach((workflow, count) ->
        parties.add(
            fetchParty(
                new SuspendedWaiterCounter.Key(
                    name, session, SqlValueSanitizer.sanitizeKey(workflow)),
                workflow,
                count,
                suspendedCounter)));
    return new SyncPoint(name, session, parties);
  }

  private Party fetchParty(
      SuspendedWaiterCounter.Key key,
      String workflow,
      int needs,
      SuspendedWaiterCounter suspendedCounter) {
    Condition condition = key.toCondition();
    OrderSample waiting = OrderSample.fetchSample(sql, condition);
    int suspendedCount = suspendedCounter.countSuspended(key, waiting.count());
    boolean isCountSufficient = waiting.exact() || waiting.count() - suspendedCount >= needs;
    long readyCount =
        (isCountSufficient ? waiting.count() : sql.fetchCount(OPEN_STEPS, condition))
            - suspendedCount;
    int missingCount = (int) Math.max(0, needs - readyCount);
    return new Party(workflow, needs, waiting, suspendedCount, missingCount);
  }

  private static Condition createAfterCondition(String name, String session) {
    return DSL.row(OPEN_STEPS.WAITING_ON, OPEN_STEPS.SESSION).gt(name, session);
  }
}
