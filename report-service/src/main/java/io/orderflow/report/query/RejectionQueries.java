package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.REJECTIONS;

import io.orderflow.common.http.Page;
import io.orderflow.common.message.Rejection;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Queries the latest rejections. */
@Component
public class RejectionQueries {
  /**
   * An event that the engine rejected.
   *
   * @param id increases in the order in which the rejections were ingested
   * @param original the original event, truncated
   */
  @Schema(name = "io.orderflow.report.lookup.RejectionQueries.RejectedEvent")
  public record RejectedEvent(
      long id,
      Instant at,
      String code,
      String message,
      @Nullable String orderId,
      @Nullable String eventId,
      Rejection.Source source,
      @Nullable String original) {}

  private final DSLContext sql;

  RejectionQueries(DSLContext sql) {
    this.sql = sql;
  }

  /** Lists the rejections, newest first. */
  public Page<RejectedEvent> listRejections(@Nullable String after, int limit) {
    List<RejectedEvent> rows =
        sql.selectFrom(REJECTIONS)
            .where(Cursor.toCondition(after, cursor -> REJECTIONS.ID.lt(cursor.getLong(0))))
            .orderBy(REJECTIONS.ID.desc())
            .limit(limit + 1)
            .fetch(row ->
                new RejectedEvent(
                    row.get(REJECTIONS.ID),
                    row.get(REJECTIONS.AT),
                    row.get(REJECTIONS.CODE),
                    row.get(REJECTIONS.MESSAGE),
                    row.get(REJECTIONS.ORDER_ID),
                    row.get(REJECTIONS.EVENT_ID),
                    new Rejection.Source(
                        row.get(REJECTIONS.SOURCE_TOPIC),
                        row.get(REJECTIONS.SOURCE_PARTITION),
                        row.get(REJECTIONS.SOURCE_OFFSET)),
                    row.get(REJECTIONS.ORIGINAL)));
    return Page.of(rows, limit, rejection -> Cursor.encodeKey(rejection.id()));
  }
}
