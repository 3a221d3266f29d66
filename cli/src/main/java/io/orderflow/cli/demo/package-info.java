/**
 * Runs the shop in {@code examples/shop} on a dev stack, with simulated orders, workers and task
 * users.
 */
@NullMarked
package io.orderflow.cli.demo;

import org.jspecify.annotations.NullMarked;
