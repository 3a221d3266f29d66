package io.orderflow.latecomer.detector;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.latecomer.rule.CheckConfig;

/**
 * A request to run a check on one partition.
 *
 * @param limit the maximum number of latecomers to return
 * @param sendAlerts whether to send an alert for each new latecomer
 * @param sendDeletes whether to send deletes, if {@code check} is a deleting check
 */
public record PartitionCheckRequest(
    CheckConfig check,
    int limit,
    @JsonProperty("alert") boolean sendAlerts,
    @JsonProperty("delete") boolean sendDeletes) {}
