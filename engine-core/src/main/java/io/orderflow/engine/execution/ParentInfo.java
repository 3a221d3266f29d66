package io.orderflow.engine.execution;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.engine.messaging.FrameRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parent of a child order.
 *
 * @param caller the {@code call} step that waits for the child, or null after {@code add-order}
 * @param depth the number of ancestor orders
 * @param ancestorWorkflows the distinct workflows of the ancestor orders
 * @param recursionId the id of the {@code RecursionCounter} that counts the child as a member
 */
public record ParentInfo(
    String parentOrderId,
    @Nullable FrameRef caller,
    int depth,
    @JsonProperty("workflows") @Nullable List<String> ancestorWorkflows,
    @JsonProperty("recursion") @Nullable String recursionId) {}
