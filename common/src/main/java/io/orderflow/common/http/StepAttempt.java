package io.orderflow.common.http;

import io.orderflow.common.message.Failure;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a step execution.
 *
 * @param attempt the number of the attempt, from 1
 * @param requestedAt when the engine started the attempt, which for a job is its request
 * @param startedAt when the worker started it, by the worker's clock
 * @param endTime null while the attempt is open
 * @param log the end of the worker's output
 */
@Schema(name = "io.orderflow.common.api.StepAttempt")
public record StepAttempt(
    int attempt,
    @Nullable Instant requestedAt,
    @Nullable Instant startedAt,
    @Nullable Instant endTime,
    @Nullable String worker,
    @Nullable Failure error,
    @Nullable String log) {}
