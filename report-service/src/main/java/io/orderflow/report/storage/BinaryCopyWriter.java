package io.orderflow.report.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jooq.Field;
import org.jooq.Table;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * Buffers rows for one table in the binary format of {@code COPY}. Write every column of each row,
 * in table order.
 */
public final class BinaryCopyWriter {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};
  private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");
  private static final long POSTGRES_EPOCH_DAY =
      LocalDate.ofInstant(POSTGRES_EPOCH, ZoneOffset.UTC).toEpochDay();
  private static final int INT8_OID = 20;
  private static final int NULL_MARKER = -1;
  private static final int CHUNK_BYTES = 128 * 1024;

  private final String statement;
  private final short columnCount;
  private final List<ByteBuffer> chunks = new ArrayList<>();
  private ByteBuffer currentChunk = ByteBuffer.allocate(1024);
  private boolean empty = true;

  /** Omits {@code generatedColumns}, which the database fills. */
  public BinaryCopyWriter(Table<?> table, Field<?>... generatedColumns) {
    List<String> columnNames =
        table
            .fieldStream()
            .filter(column -> !List.of(generatedColumns).contains(column))
            .map(Field::getName)
            .toList();
    statement =
        "copy %s (%s) from stdin (format binary)"
            .formatted(table.getName(), String.join(", ", columnNames));
    columnCount = (short) columnNames.size();
    chunks.add(currentChunk.put(SIGNATURE).putInt(0).putInt(0));
  }

  public BinaryCopyWriter startRow() {
    empty = false;
    ensureCapacity(2).putShort(columnCount);
    return this;
  }

  public BinaryCopyWriter writeText(@Nullable String value) {
    if (value == null) {
      return writeNull();
    }
    byte[] bytes = value.getBytes(UTF_8);
    ensureCapacity(4 + bytes.length).putInt(bytes.length).put(bytes);
    return this;
  }

  public BinaryCopyWriter writeInt4(@Nullable Integer value) {
    if (value == null) {
      return writeNull();
    }
    ensureCapacity(8).putInt(4).putInt(value);
    return this;
  }

  public BinaryCopyWriter writeInt8(long value) {
    ensureCapacity(12).putInt(8).putLong(value);
    return this;
  }

  public BinaryCopyWriter writeInt8Array(long[] values) {
    int length = 20 + 12 * values.length;
    // The array header: one dimension, no nulls, the element type, the size, and a lower bound of
    // 1.
    ensureCapacity(4 + length).putInt(length).putInt(1).putInt(0).putInt(INT8_OID);
    currentChunk.putInt(values.length).putInt(1);
    for (long value : values) {
      writeInt8(value);
    }
    return this;
  }

  public BinaryCopyWriter writeTimestamp(@Nullable Instant value) {
    if (value == null) {
      return writeNull();
    }
    long seconds = value.getEpochSecond() - POSTGRES_EPOCH.getEpochSecond();
    return writeInt8(seconds * 1_000_000 + value.getNano() / 1_000);
  }

  public BinaryCopyWriter writeDate(LocalDate value) {
    return writeInt4((int) (value.toEpochDay() - POSTGRES_EPOCH_DAY));
  }

  /** Copies the buffered rows into the table. Does nothing if there are none. */
  public void copyToTable(Connection connection) throws SQLException {
    if (empty) {
      return;
    }
    ensureCapacity(2).putShort((short) NULL_MARKER);
    CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
    try {
      for (ByteBuffer buffer : chunks) {
        copy.writeToCopy(buffer.array(), buffer.arrayOffset(), buffer.position());
      }
      copy.endCopy();
    } finally {
      if (copy.isActive()) {
        // Otherwise the driver blocks every later call on this connection until the COPY ends.
        connection.abort(Runnable::run);
      }
    }
  }

  private BinaryCopyWriter writeNull() {
    ensureCapacity(4).putInt(NULL_MARKER);
    return this;
  }

  private ByteBuffer ensureCapacity(int byteCount) {
    if (currentChunk.remaining() < byteCount) {
      currentChunk =
          ByteBuffer.allocate(
              Math.max(byteCount, Math.min(4 * currentChunk.capacity(), CHUNK_BYTES)));
      chunks.add(currentChunk);
    }
    return currentChunk;
  }
}
