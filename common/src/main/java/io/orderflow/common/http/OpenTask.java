package io.orderflow.common.http;

import io.orderflow.common.message.TaskField;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A task that waits for a user to complete it.
 *
 * @param data the values that the task displays
 * @param fields the input fields of the task
 */
@Schema(name = "io.orderflow.common.api.OpenTask")
public record OpenTask(
    String taskId,
    String orderId,
    String workflow,
    String step,
    String label,
    @Nullable String role,
    @Nullable String agent,
    @Nullable String claimedBy,
    Instant since,
    @Nullable JsonNode data,
    List<TaskField> fields) {}
