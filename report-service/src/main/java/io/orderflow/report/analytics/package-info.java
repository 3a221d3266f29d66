/**
 * The reports on durations, open orders and the daily plan. Each reads one snapshot, and throws
 * {@link IllegalArgumentException} with a user-facing message for invalid arguments.
 */
@NullMarked
package io.orderflow.report.analytics;

import org.jspecify.annotations.NullMarked;
