/** The engine service: moves each order through its workflow, exactly once. */
@NullMarked
package io.orderflow.engine;

import org.jspecify.annotations.NullMarked;
