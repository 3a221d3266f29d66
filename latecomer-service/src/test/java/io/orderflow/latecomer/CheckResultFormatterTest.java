package io.orderflow.latecomer;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.CheckResult.SyncPoint;
import io.orderflow.common.alert.CheckResult.Waiting;
import io.orderflow.common.alert.CheckResultFormatter;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.alert.Latecomer.WaitLocation;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CheckResultFormatterTest {
  private static final Instant NOW = Instant.parse("2026-03-02T06:00:00Z");

  private static Latecomer createLatecomer(
      String orderId, long minutes, WaitLocation waitLocation) {
    long durationMs = minutes * 60_000;
    return new Latecomer(
        orderId,
        "run",
        "night/sales",
        "night",
        NOW.minusMillis(durationMs),
        LocalDate.of(2026, 3, 1),
        durationMs,
        600_000L,
        10,
        durationMs - 600_000,
        (minutes - 10) * 10,
        false,
        false,
        List.of(waitLocation));
  }

  @Test
  void formatsWarningsAndTableAndEscapesLineBreakInOrderId() {
    var result =
        new CheckResult(
            "night",
            "the rule",
            "list",
            NOW,
            false,
            List.of("One is missing."),
            3,
            List.of(
                createLatecomer("a\nb", 135, new WaitLocation("export", "stopped-job", "export")),
                createLatecomer("c", 15, new WaitLocation("close", "sync", "close"))),
            List.of(
                new SyncPoint(
                    "close",
                    "2026-03-01",
                    List.of(new Waiting("night/sales", 1, 0, List.of("c"))),
                    Map.of("night/stock", 1))),
            List.of());

    assertThat(CheckResultFormatter.formatResult(result))
        .isEqualTo(
            """
            WARNING: One is missing.
            Latecomers of check 'night' at 2026-03-02T06:00:00Z: 3 so far (INCOMPLETE)
            Rule: the rule

            ORDER  WORKFLOW     EXCESS  PERCENT  LIFETIME  AVERAGE  RUNS  WAITING AT
            a?b    night/sales  2h05m   1250%    2h15m     10m00s   10    export (stopped-job export)
            c      night/sales  5m00s   50%      15m00s    10m00s   10    close (sync close)
            and 1 more

            Sync 'close', session 2026-03-01
              waiting: 1 of night/sales: c
              lacks:   1 of night/stock
            """);
  }
}
