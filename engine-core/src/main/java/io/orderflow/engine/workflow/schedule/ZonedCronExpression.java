package io.orderflow.engine.workflow.schedule;

import com.cronutils.model.definition.CronDefinition;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A cron expression in a time zone. It selects local times, and each fires once: a time in a
 * daylight saving gap fires at the transition, and a time in an overlap fires at its first
 * occurrence. An expression that matches every hour is treated as an interval, and also fires in
 * the repeated hour.
 */
public final class ZonedCronExpression {
  private static final CronParser PARSER = new CronParser(createCronDefinition());
  private static final Map<String, String> ALIASES =
      Map.of(
          "@hourly", "0 * * * *",
          "@daily", "0 0 * * *",
          "@weekly", "0 0 * * 0",
          "@monthly", "0 0 1 * *",
          "@yearly", "0 0 1 1 *");
  private static final Set<String> EVERY_HOUR_FIELDS = Set.of("*", "*/1", "0/1", "0-23");

  private final String expression;
  private final ZoneId zone;
  private final ExecutionTime executionTime;
  private final boolean firesEveryHour;

  /**
   * Parses {@code cron}, which has five fields, or six with the seconds first.
   *
   * @throws IllegalArgumentException if {@code cron} is invalid or never fires
   */
  public ZonedCronExpression(String cron, ZoneId zone) {
    this.expression = cron.strip().replaceAll("\\s+", " ");
    this.zone = zone;
    var fields =
        new ArrayList<>(List.of(ALIASES.getOrDefault(expression, expression).split(" ", -1)));
    if (fields.size() == 5) {
      fields.add(0, "0");
    }
    if (fields.size() != 6) {
      throw new IllegalArgumentException("it has " + fields.size());
    }
    // The library accepts more forms with L, but computes wrong days for them.
    if (fields.get(3).matches("(?i).+L.*|L.+")) {
      throw new IllegalArgumentException("L stands by itself");
    }
    // The library parses SUN as 7, which cannot start a range.
    String normalized = String.join(" ", fields).replace('?', '*').replaceAll("(?i)sun-", "0-");
    this.executionTime = ExecutionTime.forCron(PARSER.parse(normalized));
    this.firesEveryHour = EVERY_HOUR_FIELDS.contains(fields.get(2));
    if (findNextFireTime(Instant.EPOCH).isEmpty()) {
      throw new IllegalArgumentException("there is no such day");
    }
  }

  private static CronDefinition createCronDefinition() {
    CronDefinitionBuilder builder = CronDefinitionBuilder.defineCron();
    builder.withSeconds().withValidRange(0, 59).withStrictRange().and();
    builder.withMinutes().withValidRange(0, 59).withStrictRange().and();
    builder.withHours().withValidRange(0, 23).withStrictRange().and();
    builder.withDayOfMonth().supportsL().withValidRange(1, 31).withStrictRange().and();
    builder.withMonth().withValidRange(1, 12).withStrictRange().and();
    builder
        .withDayOfWeek()
        .withValidRange(0, 7)
        .withMondayDoWValue(1)
        .withIntMapping(7, 0)
        .withStrictRange()
        .and();
    return builder.instance();
  }

  /**
   * Returns the first fire time after {@code time}. Searches one interval of constant zone offset
   * at a time.
   */
  public Optional<Instant> findNextFireTime(Instant time) {
    Instant after = time.truncatedTo(ChronoUnit.SECONDS);
    while (true) {
      Instant earliest = after.plusSeconds(1);
      ZoneOffset offset = zone.getRules().getOffset(earliest);
      Optional<Instant> fireTime =
          executionTime
              .nextExecution(getLastElapsedLocalTime(after, offset).atZone(ZoneOffset.UTC))
              .map(ZonedDateTime::toLocalDateTime)
              .map(localTime -> localTime.toInstant(offset))
              .map(instant -> instant.isBefore(earliest) ? earliest : instant);
      ZoneOffsetTransition transition = zone.getRules().nextTransition(earliest);
      if (fireTime.isEmpty()
          || transition == null
          || fireTime.get().isBefore(transition.getInstant())) {
        return fireTime;
      }
      after = transition.getInstant().minusSeconds(1);
    }
  }

  /** Returns the latest local time that can no longer fire once {@code after} has passed. */
  private LocalDateTime getLastElapsedLocalTime(Instant after, ZoneOffset offset) {
    LocalDateTime localTime = LocalDateTime.ofInstant(after, offset);
    ZoneOffsetTransition transition = zone.getRules().previousTransition(after.plusSeconds(2));
    if (transition == null || firesEveryHour) {
      return localTime;
    }
    LocalDateTime beforeTransition = transition.getDateTimeBefore().minusSeconds(1);
    boolean atTransition = after.isBefore(transition.getInstant());
    return atTransition || beforeTransition.isAfter(localTime) ? beforeTransition : localTime;
  }

  @Override
  public String toString() {
    return expression + " " + zone.getId();
  }
}
