package io.orderflow.client;

import org.jspecify.annotations.Nullable;

/**
 * The state of a {@link JobWorker} at one moment.
 *
 * @param runningCount the jobs that are executing
 * @param queuedCount the jobs that have been fetched and wait to start
 * @param error why the worker cannot take jobs or report results; null if it can
 * @param warning why the worker receives no cancellations; null if it does
 */
public record WorkerStatus(
    int runningCount, int queuedCount, @Nullable String error, @Nullable String warning) {}
