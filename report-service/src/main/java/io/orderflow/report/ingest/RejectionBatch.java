package io.orderflow.report.ingest;

import static io.orderflow.report.jooq.Tables.REJECTIONS;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Strings;
import io.orderflow.report.storage.BinaryCopyWriter;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The rejections of a batch. The table retains only the latest {@code MAX_RETAINED_ROWS}. */
final class RejectionBatch {
  static final int MAX_RETAINED_ROWS = 10_000;
  private static final int MAX_ORIGINAL_CHARS = 2_000;

  private final Deque<Row> rows = new ArrayDeque<>();
  private final Map<String, Integer> countByCode = new HashMap<>();

  /** A rejection that has been validated to have all required columns. */
  record Row(Rejection rejection, @Nullable String original) {
    static Row fromJson(byte[] json) {
      Rejection rejection = Json.deserialize(json, Rejection.class);
      if (Stream.of(
              rejection.code(), rejection.message(), rejection.at(), rejection.source().topic())
          .anyMatch(Objects::isNull)) {
        throw new IllegalArgumentException("Not a rejection: a field is missing.");
      }
      String original = rejection.original();
      return new Row(
          rejection, original == null ? null : Strings.truncate(original, MAX_ORIGINAL_CHARS));
    }
  }

  void addRow(Row row) {
    countByCode.merge(row.rejection.code().getWireName(), 1, Integer::sum);
    rows.addLast(row);
    if (rows.size() > MAX_RETAINED_ROWS) {
      rows.removeFirst();
    }
  }

  Map<String, Integer> getCountByCode() {
    return countByCode;
  }

  void writeToDatabase(DSLContext sql, Connection connection) throws SQLException {
    if (rows.isEmpty()) {
      return;
    }
    var writer = new BinaryCopyWriter(REJECTIONS, REJECTIONS.ID);
    for (Row row : rows) {
      Rejection rejection = row.rejection;
      writer
          .startRow()
          .writeTimestamp(SqlValueSanitizer.clampInstant(rejection.at()))
          .writeText(rejection.code().getWireName())
          .writeText(SqlValueSanitizer.sanitizeText(rejection.message()))
          .writeText(SqlValueSanitizer.sanitizeNullableKey(rejection.orderId()))
          .writeText(SqlValueSanitizer.sanitizeNullableKey(rejection.eventId()))
          .writeText(SqlValueSanitizer.sanitizeText(rejection.source().topic()))
          .writeInt4(rejection.source().partition())
          .writeInt8(rejection.source().offset())
          .writeText(SqlValueSanitizer.sanitizeText(row.original));
    }
    writer.copyToTable(connection);
    var newestExpiredId =
        DSL.select(REJECTIONS.ID)
            .from(REJECTIONS)
            .orderBy(REJECTIONS.ID.desc())
            .limit(MAX_RETAINED_ROWS, 1);
    sql.deleteFrom(REJECTIONS).where(REJECTIONS.ID.le(newestExpiredId)).execute();
  }
}
