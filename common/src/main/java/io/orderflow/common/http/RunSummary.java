package io.orderflow.common.http;

import io.orderflow.common.message.Failure;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * One run of an order.
 *
 * @param reason the reason given in the cancel or delete event
 */
@Schema(name = "io.orderflow.common.api.RunSummary")
public record RunSummary(
    String orderId,
    String runId,
    String workflow,
    String version,
    String state,
    @Nullable LocalDate planDay,
    @Nullable Instant scheduledFor,
    @Nullable Instant startTime,
    @Nullable Instant endTime,
    @Nullable Long durationMs,
    @Nullable Failure error,
    @Nullable String reason,
    @Nullable String parentOrderId) {}
