package io.orderflow.latecomer.detector;

import io.orderflow.latecomer.rule.CheckConfig;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;

/** Test checks, each a small variation of the default rule. */
final class TestChecks {
  private static final BigDecimal DEFAULT_PERCENT = BigDecimal.valueOf(30);
  private static final Duration MIN_EXCESS = Duration.ofSeconds(1);

  static final CheckConfig DEFAULT_CHECK = createScopedCheck(List.of(), List.of());
  static final CheckConfig DELETE_CHECK =
      new CheckConfig(
          "sweep", DEFAULT_PERCENT, null, MIN_EXCESS, 10, false, List.of(""), List.of(), true);
  static final CheckConfig DELETE_PAST_PLAN_DAY_CHECK =
      new CheckConfig(
          "daily", DEFAULT_PERCENT, null, MIN_EXCESS, 10, true, List.of(""), List.of(), true);

  private TestChecks() {}

  static CheckConfig createScopedCheck(List<String> folders, List<String> workflows) {
    return new CheckConfig(
        "default", DEFAULT_PERCENT, null, MIN_EXCESS, 10, false, folders, workflows, false);
  }

  static CheckConfig createAbsoluteCheck(int excessSeconds, int predecessors) {
    return new CheckConfig(
        "absolute",
        null,
        Duration.ofSeconds(excessSeconds),
        MIN_EXCESS,
        predecessors,
        false,
        List.of(),
        List.of(),
        false);
  }
}
