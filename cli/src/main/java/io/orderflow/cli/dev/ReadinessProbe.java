package io.orderflow.cli.dev;

import static java.util.stream.Collectors.joining;

import io.orderflow.cli.terminal.CommandException;
import io.orderflow.cli.terminal.TerminalEscaper;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.health.actuate.endpoint.CompositeHealthDescriptor;
import org.springframework.boot.health.actuate.endpoint.HealthDescriptor;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.actuate.endpoint.IndicatedHealthDescriptor;
import org.springframework.boot.health.contributor.Status;

/** Polls a service's health endpoints until it is ready. */
final class ReadinessProbe {
  private static final Duration TIMEOUT = Duration.ofMinutes(10);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /** Longer than a normal start takes, so that only an unusual wait is explained. */
  static final Duration REPORT_INTERVAL = Duration.ofSeconds(10);

  private ReadinessProbe() {}

  /**
   * Waits as long as restoring a large state may take, unless the service dies or {@code
   * isCancelled} holds. After each {@code reportInterval}, gives {@code reasons} the failing health
   * components if they have changed.
   */
  static void awaitReady(
      String serviceName,
      HealthEndpoint health,
      BooleanSupplier isCancelled,
      Duration reportInterval,
      Consumer<String> reasons) {
    Instant deadline = Instant.now().plus(TIMEOUT);
    Instant nextReport = Instant.now().plus(reportInterval);
    String reportedReason = "";
    while (!isCancelled.getAsBoolean()) {
      HealthDescriptor readiness = health.healthForPath("readiness");
      if (isUp(readiness)) {
        return;
      }
      String reason = TerminalEscaper.escapeLines(describeFailures("readiness", readiness));
      if (Instant.now().isAfter(deadline) || !isUp(health.healthForPath("liveness"))) {
        throw new IllegalStateException(
            "The " + serviceName + " service did not become ready." + reason);
      }
      if (Instant.now().isAfter(nextReport) && !reason.equals(reportedReason)) {
        reasons.accept("Waiting for the " + serviceName + " service, which is not ready." + reason);
        reportedReason = reason;
        nextReport = Instant.now().plus(reportInterval);
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
    throw new CommandException("Stopped.");
  }

  private static boolean isUp(@Nullable HealthDescriptor health) {
    return health != null && health.getStatus().equals(Status.UP);
  }

  /** Returns one line for each failing component under {@code name}, and one for each detail. */
  private static String describeFailures(String name, @Nullable HealthDescriptor health) {
    if (health == null || isUp(health)) {
      return "";
    }
    if (health instanceof CompositeHealthDescriptor group && group.getComponents() != null) {
      return group.getComponents().entrySet().stream()
          .map(it -> describeFailures(it.getKey(), it.getValue()))
          .collect(joining());
    }
    var lines = new StringBuilder("\n  " + name + " is " + health.getStatus());
    if (health instanceof IndicatedHealthDescriptor component) {
      component.getDetails().forEach((key, value) -> lines.append("\n    " + key + ": " + value));
    }
    return lines.toString();
  }
}
