package io.orderflow.report.ingest;

import static io.orderflow.report.jooq.Tables.JOB_SWITCHES;

import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.util.Map;
import java.util.TreeMap;
import org.jooq.DSLContext;

/** The latest stop or unstop transition of each job in a batch. */
final class JobStateChanges {
  private final Map<String, Transition.OfJob> latestByJob = new TreeMap<>();

  void addTransition(Transition.OfJob transition) {
    latestByJob.put(SqlValueSanitizer.sanitizeKey(transition.job()), transition);
  }

  void writeToDatabase(DSLContext sql) {
    latestByJob.forEach((job, transition) ->
        sql.insertInto(JOB_SWITCHES)
            .set(JOB_SWITCHES.JOB, job)
            .set(JOB_SWITCHES.STOPPED, transition.type() == TransitionType.JOB_STOPPED)
            .set(JOB_SWITCHES.SINCE, SqlValueSanitizer.clampInstant(transition.at()))
            .onConflict(JOB_SWITCHES.JOB)
            .doUpdate()
            .setAllToExcluded()
            .execute());
  }
}
