/** Cron schedules: computes fire times from a cron expression and a time zone. */
@NullMarked
package io.orderflow.engine.workflow.schedule;

import org.jspecify.annotations.NullMarked;
