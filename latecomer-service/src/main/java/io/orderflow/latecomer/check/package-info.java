/**
 * Runs checks over all partitions and instances, on a schedule or on request, and publishes the
 * results.
 */
@NullMarked
package io.orderflow.latecomer.check;

import org.jspecify.annotations.NullMarked;
