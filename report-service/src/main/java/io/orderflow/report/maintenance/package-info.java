/**
 * Background maintenance of the tables: merging new durations into the rollups, and retention. Each
 * task uses bounded transactions, runs on one instance at a time, and leaves the reports'
 * aggregates unchanged.
 */
@NullMarked
package io.orderflow.report.maintenance;

import org.jspecify.annotations.NullMarked;
