/**
 * The queries of the API and the console on the report tables. Totals come from rollups, and lists
 * use keyset pagination, so every page costs the same.
 */
@NullMarked
package io.orderflow.report.query;

import org.jspecify.annotations.NullMarked;
