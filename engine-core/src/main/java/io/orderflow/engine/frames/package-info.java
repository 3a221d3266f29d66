/**
 * The behaviour of each kind of step. A running step is a {@code Frame}, which reaches its order
 * only through {@code FrameContext}.
 *
 * <p>Frames form a tree that is stored with the order, except that each {@code foreach} iteration
 * is stored separately.
 */
@NullMarked
package io.orderflow.engine.frames;

import org.jspecify.annotations.NullMarked;
