/**
 * The engine's Kafka Streams adapter, which contains no workflow logic. One task runs one {@code
 * PartitionProcessor}, and one transaction contains its input offsets, state, outputs and messages.
 */
@NullMarked
package io.orderflow.engine.streams;

import org.jspecify.annotations.NullMarked;
