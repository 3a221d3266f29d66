/**
 * The built-in SQL worker. Each job is one transaction, values are always bound as parameters, and
 * no message contains a datasource's URL or password.
 */
@NullMarked
package io.orderflow.engine.worker.sql;

import org.jspecify.annotations.NullMarked;
