/**
 * {@code orderflow worker}: runs any program as a job worker. Order data is passed only on standard
 * input.
 */
@NullMarked
package io.orderflow.cli.worker;

import org.jspecify.annotations.NullMarked;
