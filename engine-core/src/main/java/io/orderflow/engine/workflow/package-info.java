/**
 * The immutable, validated workflow model that the readers produce and the interpreter executes.
 *
 * <p>A stored order refers to its steps by their index in {@code Action.children()}, so the same
 * source text must always compile to the same tree.
 */
@NullMarked
package io.orderflow.engine.workflow;

import org.jspecify.annotations.NullMarked;
