/**
 * The locks of {@code group} steps, which the user documentation calls gates. Each belongs to the
 * partition that owns its name.
 *
 * <p>Two different keys never hold one lock at the same time. A lock with waiters is always held,
 * unless all waiters are suspended. A free lock has no stored state.
 */
@NullMarked
package io.orderflow.engine.lock;

import org.jspecify.annotations.NullMarked;
