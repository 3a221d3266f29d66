/**
 * Kafka and PostgreSQL servers for development and tests. They listen on loopback and store their
 * data on disk.
 */
@NullMarked
package io.orderflow.embedded;

import org.jspecify.annotations.NullMarked;
