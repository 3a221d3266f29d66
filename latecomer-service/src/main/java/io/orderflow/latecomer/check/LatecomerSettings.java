package io.orderflow.latecomer.check;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.alert.CheckRequest;
import io.orderflow.platform.settings.StartupException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code orderflow.latecomer}. */
@ConfigurationProperties("orderflow.latecomer")
public final class LatecomerSettings {
  private static final int MAX_PREDECESSORS = 1000;
  private static final int MIN_HISTORY_SIZE = 100;
  private static final Duration MIN_INTERVAL = Duration.ofMillis(100);

  /** The unparsed settings of one check. */
  public record CheckSettings(
      @Nullable BigDecimal percent,
      @Nullable String absolute,
      @Nullable String minExcess,
      @Nullable Integer predecessors,
      @Nullable Boolean pastPlanDay,
      @Nullable List<String> folders,
      @Nullable List<String> workflows,
      @Nullable String action,
      @Nullable String every,
      @Nullable String output) {
    static final CheckSettings DEFAULTS =
        new CheckSettings(null, null, null, null, null, null, null, null, null, null);

    /**
     * Converts the empty string that Spring binds for {@code name: {}}. Spring finds this method by
     * name.
     */
    public static CheckSettings valueOf(String text) {
      CheckParser.checkArgument(
          text.isEmpty(), "a check is a mapping of settings, such as {percent: 30}.");
      return DEFAULTS;
    }
  }

  private final List<ScheduledCheck> checks = new ArrayList<>();
  private final @Nullable String advertisedHost;

  LatecomerSettings(
      @DefaultValue Map<String, CheckSettings> checks, @Nullable String advertisedHost) {
    this.advertisedHost = advertisedHost;
    (checks.isEmpty() ? Map.of("default", CheckSettings.DEFAULTS) : checks).forEach(this::addCheck);
  }

  /** Returns the host name at which other instances reach this one. */
  public Optional<String> getAdvertisedHost() {
    return Optional.ofNullable(advertisedHost);
  }

  /** Returns the number of completed runs to retain for each workflow. */
  public int getHistorySize() {
    return checks.stream()
        .mapToInt(scheduledCheck -> scheduledCheck.check().predecessors())
        .reduce(MIN_HISTORY_SIZE, Math::max);
  }

  public int getCheckCount() {
    return checks.size();
  }

  List<ScheduledCheck> getScheduledChecks() {
    return checks;
  }

  private void addCheck(String name, CheckSettings settings) {
    try {
      var request =
          new CheckRequest(
              settings.percent(),
              settings.absolute(),
              settings.minExcess(),
              settings.predecessors(),
              settings.pastPlanDay(),
              settings.folders(),
              settings.workflows(),
              settings.action());
      Duration interval =
          CheckParser.parseDuration("every", requireNonNullElse(settings.every(), "10s"));
      CheckParser.checkArgument(
          interval.compareTo(MIN_INTERVAL) >= 0, "every must be 100ms or more.");
      Path output = settings.output() == null ? null : prepareOutputFile(settings.output());
      checks.add(
          new ScheduledCheck(
              CheckParser.parseCheck(name, request, MAX_PREDECESSORS), interval, output));
    } catch (IllegalArgumentException e) {
      throw new StartupException("orderflow.latecomer.checks." + name + ": " + e.getMessage(), e);
    }
  }

  private Path prepareOutputFile(String name) {
    Path file = Path.of(name).toAbsolutePath().normalize();
    CheckParser.checkArgument(
        !Files.isDirectory(file), "output is the directory " + file + ", but must be a file.");
    CheckParser.checkArgument(
        checks.stream().noneMatch(otherCheck -> file.equals(otherCheck.outputFile())),
        "output " + file + " is written by another check too.");
    try {
      Files.createDirectories(file.getParent());
    } catch (IOException e) {
      throw new IllegalArgumentException("output " + file + " cannot be written: " + e, e);
    }
    CheckParser.checkArgument(
        Files.isWritable(file.getParent()), "output " + file + " cannot be written.");
    return file;
  }
}
