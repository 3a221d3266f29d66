package io.orderflow.common.http;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * An RFC 9457 problem details body.
 *
 * @param code the rejection code, if the engine rejected an event
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@Schema(name = "io.orderflow.common.api.Problem")
public record ProblemResponse(
    @Nullable String type,
    @Nullable String title,
    int status,
    @Nullable String detail,
    @Nullable String instance,
    @Nullable String code,
    @Nullable String orderId,
    @Nullable String eventId) {}
