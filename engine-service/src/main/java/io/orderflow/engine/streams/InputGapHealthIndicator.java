package io.orderflow.engine.streams;

import io.orderflow.engine.recovery.InputGap;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Down while a partition of this instance has a gap that no operator has accepted. */
final class InputGapHealthIndicator implements HealthIndicator {
  private final Supplier<List<InputGap>> gaps;

  InputGapHealthIndicator(Supplier<List<InputGap>> gaps) {
    this.gaps = gaps;
  }

  @Override
  public Health health() {
    List<InputGap> current = gaps.get();
    if (current.isEmpty()) {
      return Health.up().build();
    }
    return Health.down()
        .withDetail(
            "problem",
            current.stream().map(InputGap::describe).collect(Collectors.joining(" "))
                + " Open orders go on. Send lost events again, then run 'orderflow gaps accept'.")
        .build();
  }
}
