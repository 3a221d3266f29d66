package io.orderflow.latecomer.rule;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.alert.CheckResultFormatter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lateness rule of a check, the workflows that it covers, and its action.
 *
 * @param percent null if and only if {@code absolute} is set
 * @param folders names without leading or trailing slashes; the empty string is the root folder
 */
public record CheckConfig(
    String name,
    @Nullable BigDecimal percent,
    @Nullable Duration absolute,
    Duration minExcess,
    int predecessors,
    boolean pastPlanDay,
    List<String> folders,
    List<String> workflows,
    boolean deletes) {

  public boolean coversWorkflow(String workflow) {
    return (folders.isEmpty() && workflows.isEmpty())
        || workflows.contains(workflow)
        || folders.stream()
            .anyMatch(folder -> folder.isEmpty() || workflow.startsWith(folder + "/"));
  }

  /** Returns the minimum run duration that is late for {@code averageMs}. */
  long computeThresholdMs(long averageMs) {
    long allowedExcessMs =
        absolute != null
            ? absolute.toMillis()
            : requireNonNull(percent)
                .multiply(BigDecimal.valueOf(averageMs, 2))
                .setScale(0, RoundingMode.CEILING)
                .longValue();
    return averageMs + Math.max(allowedExcessMs, minExcess.toMillis());
  }

  public String formatAction() {
    return deletes ? "delete" : "list";
  }

  /** Returns the settings as a sentence. */
  public String formatRule() {
    String excess =
        absolute != null
            ? CheckResultFormatter.formatDuration(absolute.toMillis())
            : requireNonNull(percent).stripTrailingZeros().toPlainString() + "%";
    String scope =
        Stream.concat(folders.stream().map(folder -> folder + "/"), workflows.stream())
            .collect(Collectors.joining(", "));
    return "%s orders %s or more (at least %s) over the average of the last %d%s, in %s"
        .formatted(
            formatAction(),
            excess,
            CheckResultFormatter.formatDuration(minExcess.toMillis()),
            predecessors,
            pastPlanDay ? ", or past their plan day" : "",
            scope.isEmpty() ? "all workflows" : scope);
  }
}
