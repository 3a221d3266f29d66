/**
 * The state of one partition, stored in any sorted map of bytes.
 *
 * <p>No value grows with the number of elements: each element of a collection has its own key.
 * Scans start at a cursor and cover a short range, because they iterate over every tombstone in the
 * range.
 */
@NullMarked
package io.orderflow.engine.state;

import org.jspecify.annotations.NullMarked;
