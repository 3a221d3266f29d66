package io.orderflow.common.http;

import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A run with its step executions.
 *
 * @param variables the final variables, or the initial ones while the run is open
 * @param openSteps the steps that have not ended; truncated if there are very many
 * @param otherRuns the most recent other runs with the same order id
 */
@Schema(name = "io.orderflow.common.api.OrderDetail")
public record OrderDetail(
    RunSummary run,
    @Nullable JsonNode variables,
    List<StepExecution> openSteps,
    Page<StepExecution> steps,
    List<RunSummary> otherRuns) {}
