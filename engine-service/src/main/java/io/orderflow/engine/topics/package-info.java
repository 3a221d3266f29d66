/** Monitors the topics that the engine writes to, and recreates deleted ones. */
@NullMarked
package io.orderflow.engine.topics;

import org.jspecify.annotations.NullMarked;
