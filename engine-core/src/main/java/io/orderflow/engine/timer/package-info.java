/**
 * Timers and the watermark. A timer fires when the watermark, not the wall clock, passes its due
 * time, so it never fires before an event that was appended earlier is processed.
 */
@NullMarked
package io.orderflow.engine.timer;

import org.jspecify.annotations.NullMarked;
