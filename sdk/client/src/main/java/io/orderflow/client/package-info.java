/**
 * Kafka clients for the engine: {@code OrderflowClient} sends events and {@code JobWorker} executes
 * jobs.
 */
@NullMarked
package io.orderflow.client;

import org.jspecify.annotations.NullMarked;
