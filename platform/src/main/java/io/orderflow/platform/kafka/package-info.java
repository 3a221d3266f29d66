/** Kafka clients and Kafka Streams, with the defaults that Orderflow's guarantees depend on. */
@NullMarked
package io.orderflow.platform.kafka;

import org.jspecify.annotations.NullMarked;
