/**
 * The public message types and their JSON codecs. They depend on neither Kafka nor business rules.
 */
@NullMarked
package io.orderflow.common.message;

import org.jspecify.annotations.NullMarked;
