/**
 * The barriers of {@code sync} steps, which the user documentation calls sync points. Each belongs
 * to the partition that owns its name and session.
 *
 * <p>A waiter is matched at most once, and a match is final.
 */
@NullMarked
package io.orderflow.engine.barrier;

import org.jspecify.annotations.NullMarked;
