package io.orderflow.platform.settings;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Strings;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.format.annotation.DateTimeFormat;
import org.springframework.util.unit.DataSize;

/**
 * The settings directly under {@code orderflow}.
 *
 * @param stateCacheSize the off-heap memory that all state stores of a process share
 */
@ConfigurationProperties("orderflow")
public record OrderflowSettings(
    @DefaultValue(TopicNames.DEFAULT_PREFIX) String topicPrefix,
    @DefaultValue("4") int partitions,
    @DefaultValue("data/state") Path stateDir,
    @DefaultValue("256MB") DataSize stateCacheSize,
    @DefaultValue PlanDay planDay) {

  public OrderflowSettings {
    if (!topicPrefix.matches("[A-Za-z0-9._-]{0,100}")) {
      throw new StartupException(
          "orderflow.topic-prefix is %s, but may hold only up to 100 letters, digits, '.', '_' and '-'."
              .formatted(Strings.quote(topicPrefix)));
    }
    if (partitions < 1) {
      throw new StartupException(
          "orderflow.partitions is " + partitions + ", but must be 1 or more.");
    }
    if (stateCacheSize.toMegabytes() < 16) {
      throw new StartupException(
          "orderflow.state-cache-size must be 16MB or more, but is "
              + stateCacheSize.toBytes()
              + " bytes.");
    }
  }

  /** The time zone and time of day at which each plan day starts. */
  public record PlanDay(
      @DefaultValue("UTC") ZoneId zone,
      @DefaultValue("00:00") @DateTimeFormat(pattern = "H:mm[:ss]") LocalTime start) {

    /** Returns the plan day that contains {@code instant}. */
    public LocalDate getPlanDay(Instant instant) {
      LocalDate date = LocalDate.ofInstant(instant, zone);
      return instant.isBefore(getStartInstant(date)) ? date.minusDays(1) : date;
    }

    public Instant getStartInstant(LocalDate day) {
      return day.atTime(start).atZone(zone).toInstant();
    }
  }
}
