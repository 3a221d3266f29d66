package io.orderflow.report.ingest;

import static io.orderflow.report.jooq.Tables.ENDED_RUNS;

import io.orderflow.common.message.Transition;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.report.storage.TransactionRunner;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a batch and its offsets in one transaction. */
final class BatchWriter {
  private static final Logger LOG = LoggerFactory.getLogger(BatchWriter.class);
  private static final String UNIQUE_VIOLATION = "23505";

  /** The SQLSTATE classes for a data exception, a constraint violation and an exceeded limit. */
  private static final List<String> CONTENT_ERROR_CLASSES = List.of("22", "23", "54");

  private final TransactionRunner transactionRunner;
  private final OrderflowSettings.PlanDay planDay;
  private final TableAnalyzer tableAnalyzer = new TableAnalyzer();

  /**
   * Set after a unique violation: the topic has duplicated transitions, so a run that appears to be
   * new may already be stored.
   */
  private boolean expectDuplicates;

  BatchWriter(TransactionRunner transactionRunner, OrderflowSettings.PlanDay planDay) {
    this.transactionRunner = transactionRunner;
    this.planDay = planDay;
  }

  /**
   * Uses up the batch, also if it fails. If the content of a record causes the failure, the batch
   * is bisected until that record is found and skipped. Each part commits with its own offsets.
   *
   * @return the number of skipped records
   * @throws DataAccessException if the offsets are not where the batch began, or PostgreSQL fails
   */
  int writeBatch(IngestBatch batch, List<OffsetRepository.OffsetUpdate> offsetUpdates) {
    int skippedCount = writeOrBisect(batch, offsetUpdates);
    expectDuplicates = false;
    return skippedCount;
  }

  private int writeOrBisect(IngestBatch batch, List<OffsetRepository.OffsetUpdate> offsetUpdates) {
    try {
      writeTransaction(batch, offsetUpdates);
      return 0;
    } catch (RuntimeException e) {
      List<ConsumerRecord<?, byte[]>> records = batch.listRecords();
      if (records.isEmpty() || !isCausedByContent(e)) {
        throw e;
      }
      if (!expectDuplicates
          && e instanceof DataAccessException failure
          && UNIQUE_VIOLATION.equals(failure.sqlState())) {
        expectDuplicates = true;
        return writeOrBisect(batch.copyRange(0, records.size()), offsetUpdates);
      }
      if (records.size() == 1) {
        writeTransaction(new IngestBatch(), offsetUpdates);
        ConsumerRecord<?, byte[]> record = records.getFirst();
        LOG.error(
            "Skipped offset {} of {}-{}, which cannot be written to the reports.",
            record.offset(),
            record.topic(),
            record.partition(),
            e);
        return 1;
      }
      int middle = records.size() / 2;
      var head = records.subList(0, middle);
      var headUpdates = new ArrayList<OffsetRepository.OffsetUpdate>();
      var tailUpdates = new ArrayList<OffsetRepository.OffsetUpdate>();
      for (OffsetRepository.OffsetUpdate offsetUpdate : offsetUpdates) {
        long boundary = findOffsetAfter(head, offsetUpdate);
        headUpdates.add(
            new OffsetRepository.OffsetUpdate(
                offsetUpdate.partition(), offsetUpdate.from(), boundary));
        tailUpdates.add(
            new OffsetRepository.OffsetUpdate(
                offsetUpdate.partition(), boundary, offsetUpdate.to()));
      }
      return writeOrBisect(batch.copyRange(0, middle), headUpdates)
          + writeOrBisect(batch.copyRange(middle, records.size()), tailUpdates);
    }
  }

  /** Returns the offset that follows the last of {@code records} in the updated partition. */
  private static long findOffsetAfter(
      List<ConsumerRecord<?, byte[]>> records, OffsetRepository.OffsetUpdate offsetUpdate) {
    return records.stream()
        .filter(record ->
            offsetUpdate.partition().equals(new TopicPartition(record.topic(), record.partition())))
        .mapToLong(record -> record.offset() + 1)
        .max()
        .orElse(offsetUpdate.from());
  }

  /** Tests whether a retry would fail again, as opposed to an outage, a conflict or a timeout. */
  private static boolean isCausedByContent(RuntimeException failure) {
    return !(failure instanceof DataAccessException database)
        || CONTENT_ERROR_CLASSES.stream().anyMatch(String.valueOf(database.sqlState())::startsWith);
  }

  private void writeTransaction(
      IngestBatch batch, List<OffsetRepository.OffsetUpdate> offsetUpdates) {
    batch.checkIntact();
    transactionRunner.runReadWrite((sql, connection) -> {
      OffsetRepository.updateOffsets(sql, offsetUpdates);
      batch.getGapsAcceptedAt().ifPresent(time -> OffsetRepository.deleteGapsUpTo(sql, time));
      InsertBatch inserts = buildInsertBatch(batch, sql, connection);
      batch.taskChanges.writeToDatabase(sql, connection);
      inserts.writeToDatabase(connection);
      batch.jobStateChanges.writeToDatabase(sql);
      batch.rejections.writeToDatabase(sql, connection);
      tableAnalyzer.analyzeStaleTables(batch.getTransitionCount(), sql);
      return batch;
    });
  }

  private InsertBatch buildInsertBatch(IngestBatch batch, DSLContext sql, Connection connection)
      throws SQLException {
    Collection<RunChange> runChanges = batch.runChanges.values();
    List<RunChange> runs =
        new ArrayList<>(expectDuplicates ? excludeEndedRuns(runChanges, sql) : runChanges);
    runs.addAll(StaleRunFinder.createEndChanges(sql, runs));
    ActivationBatch.writeToDatabase(connection, runs);
    // Run ids start with a timestamp, so in this order most index entries go to the last index
    // page.
    runs.sort(Comparator.comparing(run -> run.runId));
    OpenRowLoader storedRows =
        OpenRowLoader.deleteAndReturn(
            sql,
            connection,
            runs.stream().filter(run -> expectDuplicates || !run.isNewRun()).toList());
    var inserts = new InsertBatch(planDay);
    for (RunChange run : runs) {
      if (run.endsRun()) {
        for (Transition.OfStep cancellation :
            run.cancelOpenSteps(storedRows.getUnchangedSteps(run))) {
          batch.taskChanges.applyTransition(run, cancellation);
        }
      }
      if (run.changesRunRow()) {
        run.writeTo(inserts, storedRows.findStoredRow(run));
      }
      for (StepChange step : run.stepChanges.values()) {
        step.writeTo(inserts, storedRows.findStoredRow(step));
      }
    }
    return inserts;
  }

  private static List<RunChange> excludeEndedRuns(Collection<RunChange> runs, DSLContext sql) {
    String[] runIds = runs.stream().map(run -> run.runId).toArray(String[]::new);
    Set<String> endedRunIds =
        sql.select(ENDED_RUNS.RUN_ID)
            .from(ENDED_RUNS)
            .where(ENDED_RUNS.RUN_ID.eq(DSL.any(runIds)))
            .fetchSet(ENDED_RUNS.RUN_ID);
    return runs.stream().filter(run -> !endedRunIds.contains(run.runId)).toList();
  }
}
