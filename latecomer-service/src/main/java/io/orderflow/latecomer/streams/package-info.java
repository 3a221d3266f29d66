/**
 * The Kafka Streams adapter: passes records to each partition's detector, and lets other threads
 * query it.
 */
@NullMarked
package io.orderflow.latecomer.streams;

import org.jspecify.annotations.NullMarked;
