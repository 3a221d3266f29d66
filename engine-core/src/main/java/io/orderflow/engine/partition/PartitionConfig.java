package io.orderflow.engine.partition;

import io.orderflow.engine.variables.OrderLimits;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.function.Function;

/**
 * The settings that control how a partition processes events.
 *
 * @param duplicateWindow how long after a run ends a repeated add is rejected as a duplicate
 */
public record PartitionConfig(
    OrderLimits limits,
    int maxIdLength,
    Duration duplicateWindow,
    Function<Instant, LocalDate> planDayResolver) {}
