package io.orderflow.latecomer.check;

import io.orderflow.latecomer.rule.CheckConfig;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A configured check and its schedule.
 *
 * @param outputFile the file that receives the latest result
 */
record ScheduledCheck(CheckConfig check, Duration interval, @Nullable Path outputFile) {}
