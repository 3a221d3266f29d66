package io.orderflow.report.ingest;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.common.message.TransitionType;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accumulates the changes from the records read since the last write. */
final class IngestBatch {
  private static final Logger LOG = LoggerFactory.getLogger(IngestBatch.class);

  /** Bounds heap usage and the duration of the transaction. */
  private static final long MAX_BYTES = 32L * 1024 * 1024;

  private record SourceRecord(ConsumerRecord<?, byte[]> record, boolean isTransition) {}

  final Map<String, RunChange> runChanges = new LinkedHashMap<>();
  final TaskChanges taskChanges = new TaskChanges();
  final JobStateChanges jobStateChanges = new JobStateChanges();
  final RejectionBatch rejections = new RejectionBatch();

  /** The source records in read order, from which a batch that fails is rebuilt in parts. */
  private final List<SourceRecord> records = new ArrayList<>();

  private @Nullable RuntimeException failure;
  private @Nullable Instant gapsAcceptedAt;
  private long byteCount;
  private int transitionCount;
  private int malformedRecordCount;

  void addTransition(ConsumerRecord<?, byte[]> record) {
    Transition transition = decodeRecord(record, IngestBatch::decodeTransition);
    if (transition != null) {
      records.add(new SourceRecord(record, true));
      try {
        applyTransition(transition);
      } catch (RuntimeException e) {
        failure = e;
      }
    }
  }

  void addRejection(ConsumerRecord<?, byte[]> record) {
    RejectionBatch.Row row = decodeRecord(record, RejectionBatch.Row::fromJson);
    if (row != null) {
      records.add(new SourceRecord(record, false));
      rejections.addRow(row);
    }
  }

  /** Throws the exception, if any, that left this batch with a partly applied transition. */
  void checkIntact() {
    if (failure != null) {
      throw failure;
    }
  }

  /** Lists the records that could be decoded, in read order. */
  List<ConsumerRecord<?, byte[]>> listRecords() {
    return records.stream().<ConsumerRecord<?, byte[]>>map(SourceRecord::record).toList();
  }

  /** Builds a new batch from a range of {@link #listRecords}. {@code toIndex} is exclusive. */
  IngestBatch copyRange(int fromIndex, int toIndex) {
    var part = new IngestBatch();
    for (SourceRecord source : records.subList(fromIndex, toIndex)) {
      if (source.isTransition) {
        part.addTransition(source.record);
      } else {
        part.addRejection(source.record);
      }
    }
    return part;
  }

  /** Drops variables that cannot be parsed, so that the run's state is still recorded. */
  private static @Nullable Transition decodeTransition(byte[] json) {
    try {
      return TransitionCodec.decode(json);
    } catch (IllegalArgumentException _) {
      return TransitionCodec.decodeWithoutVariables(json);
    }
  }

  private void applyTransition(Transition transition) {
    transitionCount++;
    switch (transition) {
      case Transition.OfJob job -> jobStateChanges.addTransition(job);
      case Transition.OfRecovery recovery -> {
        if (recovery.type() == TransitionType.GAPS_ACCEPTED) {
          gapsAcceptedAt = SqlValueSanitizer.clampInstant(recovery.at());
        }
      }
      case Transition.OfRun runTransition -> {
        RunChange run =
            runChanges.computeIfAbsent(
                runTransition.run().runId(), _ -> new RunChange(runTransition));
        if (run.applyTransition(runTransition) && runTransition instanceof Transition.OfStep step) {
          taskChanges.applyTransition(run, step);
        }
      }
    }
  }

  /**
   * Decodes the value of {@code record}. Returns null if it is malformed, which means that the
   * engine did not write it.
   */
  private <T> @Nullable T decodeRecord(
      ConsumerRecord<?, byte[]> record, Function<byte[], @Nullable T> decoder) {
    byte[] value = requireNonNullElse(record.value(), new byte[0]);
    byteCount += value.length;
    try {
      return decoder.apply(value);
    } catch (RuntimeException e) {
      if (malformedRecordCount++ == 0) {
        LOG.warn(
            "Skipping the malformed record at offset {} of {}-{}: {}",
            record.offset(),
            record.topic(),
            record.partition(),
            Strings.truncate(String.valueOf(e.getMessage()).replaceAll("\\p{Cntrl}", " "), 200));
      }
      return null;
    }
  }

  /** Returns the time of the last {@code gaps.accepted} transition in this batch. */
  Optional<Instant> getGapsAcceptedAt() {
    return Optional.ofNullable(gapsAcceptedAt);
  }

  boolean isEmpty() {
    return byteCount == 0;
  }

  boolean isFull() {
    return byteCount >= MAX_BYTES;
  }

  int getTransitionCount() {
    return transitionCount;
  }

  int getMalformedRecordCount() {
    return malformedRecordCount;
  }
}
