/**
 * The commands that send events and wait for the engine's result, and those that show orders and
 * tasks.
 */
@NullMarked
package io.orderflow.cli.order;

import org.jspecify.annotations.NullMarked;
