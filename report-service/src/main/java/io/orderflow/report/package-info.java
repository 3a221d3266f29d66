/**
 * The report service: writes transitions to PostgreSQL, and serves reports, the HTTP API and the
 * console from those tables.
 */
@NullMarked
package io.orderflow.report;

import org.jspecify.annotations.NullMarked;
