/**
 * Writes transitions and rejections to the tables, exactly once.
 *
 * <p>A batch folds records into changes as they arrive, without reading the database. One
 * transaction then advances the offsets by compare-and-set, deletes the stored open rows that the
 * changes update, and writes the new rows and rollups. No other state is kept in memory: after any
 * failure the listener discards its batch and seeks to the stored offsets.
 */
@NullMarked
package io.orderflow.report.ingest;

import org.jspecify.annotations.NullMarked;
