/**
 * The rules for when a run is late and when it may be deleted. Immutable values and arithmetic
 * only.
 */
@NullMarked
package io.orderflow.latecomer.rule;

import org.jspecify.annotations.NullMarked;
