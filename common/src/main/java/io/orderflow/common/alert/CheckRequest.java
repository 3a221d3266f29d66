package io.orderflow.common.alert;

import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP request body of a check. An absent field takes the default of the corresponding setting.
 *
 * @param absolute a duration such as {@code 30s} or {@code PT30S}; {@code minExcess} has the same
 *     format
 * @param action {@code list} or {@code delete}
 */
@Schema(name = "io.orderflow.common.latecomer.CheckRequest")
public record CheckRequest(
    @Nullable BigDecimal percent,
    @Nullable String absolute,
    @Nullable String minExcess,
    @Nullable Integer predecessors,
    @Nullable Boolean pastPlanDay,
    @Nullable List<String> folders,
    @Nullable List<String> workflows,
    @Nullable String action) {}
