/**
 * The interpreter: it loads an order, applies one input to its frames, and stores it.
 *
 * <p>Every reported step ends before its order ends.
 */
@NullMarked
package io.orderflow.engine.execution;

import org.jspecify.annotations.NullMarked;
