/**
 * The open runs of one partition, and the checks on them. Single-threaded, with no dependency on
 * Kafka or the system clock.
 *
 * <p>No stored value grows with the number of runs or steps, and the cost of a check is
 * proportional to its result. A run that starts and ends between two commits is never stored, and
 * only its last transition is parsed.
 */
@NullMarked
package io.orderflow.latecomer.detector;

import org.jspecify.annotations.NullMarked;
