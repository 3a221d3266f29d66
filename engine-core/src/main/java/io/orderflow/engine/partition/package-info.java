/**
 * One partition of the engine, without I/O: it consumes events and messages, and produces outputs
 * and messages.
 *
 * <p>Every event except a repeated heartbeat gets exactly one response, either a transition or a
 * rejection. Events appended to one partition for one order are applied in append order.
 */
@NullMarked
package io.orderflow.engine.partition;

import org.jspecify.annotations.NullMarked;
