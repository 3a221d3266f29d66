package io.orderflow.latecomer.check;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.alert.CheckRequest;
import io.orderflow.common.message.Durations;
import io.orderflow.common.message.Strings;
import io.orderflow.latecomer.rule.CheckConfig;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Parses and validates check settings. Invalid input throws {@link IllegalArgumentException}. */
final class CheckParser {
  private static final BigDecimal DEFAULT_PERCENT = BigDecimal.valueOf(30);
  private static final BigDecimal MAX_PERCENT = BigDecimal.valueOf(1_000_000);
  private static final int MAX_PERCENT_DECIMALS = 6;
  private static final int DEFAULT_PREDECESSORS = 10;

  private CheckParser() {}

  static CheckConfig parseCheck(String name, CheckRequest request, int maxPredecessors) {
    checkArgument(
        name.matches("[\\w.-]{1,64}"),
        "a check's name may hold only up to 64 letters, digits, '.', '_' and '-'.");
    checkArgument(
        request.percent() == null || request.absolute() == null,
        "percent and absolute are both set. Keep one.");
    BigDecimal percent = requireNonNullElse(request.percent(), DEFAULT_PERCENT);
    checkArgument(
        percent.signum() >= 0
            && percent.compareTo(MAX_PERCENT) <= 0
            && percent.scale() <= MAX_PERCENT_DECIMALS,
        "percent is %s, but must be from 0 to %s, with at most %d decimals."
            .formatted(percent, MAX_PERCENT, MAX_PERCENT_DECIMALS));
    int predecessors = requireNonNullElse(request.predecessors(), DEFAULT_PREDECESSORS);
    checkArgument(
        predecessors >= 1 && predecessors <= maxPredecessors,
        "predecessors is %d, but must be from 1 to %d.".formatted(predecessors, maxPredecessors));
    String action = requireNonNullElse(request.action(), "list").toLowerCase(Locale.ROOT);
    checkArgument(
        action.equals("list") || action.equals("delete"),
        "action is " + Strings.quote(action) + ", but must be list or delete.");
    List<String> folders = parseNames("folders", request.folders());
    List<String> workflows = parseNames("workflows", request.workflows());
    checkArgument(
        action.equals("list") || !folders.isEmpty() || !workflows.isEmpty(),
        "action delete must name folders or workflows. The folder / is all of them.");
    return new CheckConfig(
        name,
        request.absolute() == null ? percent : null,
        request.absolute() == null ? null : parseDuration("absolute", request.absolute()),
        parseDuration("min-excess", requireNonNullElse(request.minExcess(), "1s")),
        predecessors,
        Boolean.TRUE.equals(request.pastPlanDay()),
        folders,
        workflows,
        action.equals("delete"));
  }

  static Duration parseDuration(String settingName, String text) {
    return Durations.parse(text.equals("0") ? "0s" : text.replace(" ", "").toLowerCase(Locale.ROOT))
        .orElseThrow(() ->
            new IllegalArgumentException(
                "%s is %s, but must be a duration such as %s."
                    .formatted(settingName, Strings.quote(text), Durations.FORMAT_DESCRIPTION)));
  }

  static void checkArgument(boolean condition, String errorMessage) {
    if (!condition) {
      throw new IllegalArgumentException(errorMessage);
    }
  }

  private static List<String> parseNames(String settingName, @Nullable List<String> rawNames) {
    var names = new ArrayList<String>();
    for (String name : requireNonNullElse(rawNames, List.<String>of())) {
      checkArgument(name != null && !name.isBlank(), settingName + " holds an empty name.");
      checkArgument(
          !name.contains("*"),
          "%s holds %s, but takes no patterns. A folder includes its subfolders, and / is all."
              .formatted(settingName, Strings.quote(name)));
      names.add(name.strip().replaceAll("^/+|/+$", ""));
    }
    return names;
  }
}
