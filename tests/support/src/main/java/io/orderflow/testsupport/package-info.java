/** Kafka and PostgreSQL for tests. */
@NullMarked
package io.orderflow.testsupport;

import org.jspecify.annotations.NullMarked;
