package io.orderflow.latecomer.check;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.latecomer.rule.EngineClock;
import io.orderflow.latecomer.streams.LocalPartitionRegistry;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.stereotype.Component;

/**
 * Reports health as down while the engine's clock is stalled, because no order can become late
 * then.
 */
@Component("engineClock")
final class EngineClockHealthIndicator implements HealthIndicator {
  private final LocalPartitionRegistry partitionRegistry;

  EngineClockHealthIndicator(
      LocalPartitionRegistry partitionRegistry, MeterRegistry meterRegistry) {
    this.partitionRegistry = partitionRegistry;
    Gauge.builder("orderflow.latecomer.clock.lag", this::getLagSeconds)
        .baseUnit("seconds")
        .register(meterRegistry);
  }

  static Optional<String> findWarning(EngineClock clock) {
    Instant now = Instant.now();
    if (!clock.isSet()) {
      return Optional.of(
          "No watermark has been received from the engine yet, so no order can be checked.");
    }
    if (!clock.isStalled(now)) {
      return Optional.empty();
    }
    Instant stalledAt = Instant.ofEpochMilli(clock.watermarkMs()).truncatedTo(ChronoUnit.SECONDS);
    String cause =
        clock.isCurrent(now)
            ? "The engine is processing a backlog."
            : "The engine is down, or this service is catching up. No alert or delete is sent.";
    return Optional.of("The engine's clock is stalled at " + stalledAt + ". " + cause);
  }

  @Override
  public Health health() {
    return partitionRegistry
        .findOldestClock()
        .flatMap(EngineClockHealthIndicator::findWarning)
        .map(warning -> Health.down().withDetail("problem", warning))
        .orElseGet(Health::up)
        .build();
  }

  private double getLagSeconds() {
    return partitionRegistry
        .findOldestClock()
        .filter(EngineClock::isSet)
        .map(clock -> (System.currentTimeMillis() - clock.watermarkMs()) / 1000.0)
        .orElse(Double.NaN);
  }
}
