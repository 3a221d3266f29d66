/**
 * Messaging between engine components across partitions.
 *
 * <p>A message is delivered exactly once, and messages from one partition to one address are
 * delivered in the order sent. Its type id and fields are a stored format.
 */
@NullMarked
package io.orderflow.engine.messaging;

import org.jspecify.annotations.NullMarked;
