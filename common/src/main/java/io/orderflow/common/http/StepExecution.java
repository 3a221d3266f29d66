package io.orderflow.common.http;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Transition;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One execution of a step.
 *
 * @param state {@code waiting}, {@code running}, or the outcome of an ended step
 * @param index the index of the innermost {@code foreach} item
 * @param startTime when the order reached the step
 * @param waitMs the part of the duration that the step spent waiting
 * @param waiting the current wait reason
 * @param variables the variables that a worker or a user wrote
 * @param attemptHistory the attempts, oldest first; only the latest ones if there are very many
 */
@Schema(name = "io.orderflow.common.api.StepExecution")
public record StepExecution(
    long stepNo,
    String step,
    String kind,
    @Nullable String job,
    @Nullable Integer index,
    String state,
    int attempts,
    Instant startTime,
    @Nullable Instant endTime,
    long waitMs,
    @Nullable Long durationMs,
    Transition.@Nullable Wait waiting,
    @Nullable String groupKey,
    @Nullable Failure error,
    @Nullable JsonNode variables,
    List<StepAttempt> attemptHistory) {
  /** Returns whether {@code attemptHistory} has more than the step's own state and error. */
  public boolean hasAttemptDetails() {
    return attemptHistory.stream()
        .anyMatch(attempt ->
            attempt.attempt() > 1
                || !Objects.equals(attempt.endTime(), endTime)
                || attempt.startedAt() != null
                || attempt.worker() != null
                || attempt.log() != null);
  }
}
