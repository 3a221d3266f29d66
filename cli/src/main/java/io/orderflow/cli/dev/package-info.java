/**
 * Runs all of Orderflow from one JVM, on loopback: Kafka, PostgreSQL, a mail catcher and the three
 * services.
 */
@NullMarked
package io.orderflow.cli.dev;

import org.jspecify.annotations.NullMarked;
