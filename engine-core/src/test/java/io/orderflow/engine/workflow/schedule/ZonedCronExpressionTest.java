package io.orderflow.engine.workflow.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ZonedCronExpressionTest {
  private static List<Instant> computeFireTimes(
      String cron, String zone, Instant after, int count) {
    var cronExpression = new ZonedCronExpression(cron, ZoneId.of(zone));
    return Stream.iterate(
            after, previous -> cronExpression.findNextFireTime(previous).orElseThrow())
        .skip(1)
        .limit(count)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 6 * * MON-FRI | UTC           | 2027-01-01T06:30Z | 2027-01-04T06:30Z 2027-01-05T06:30Z
          */20 * * * * ?   | UTC           | 2027-01-01T00:00:19.999Z | 2027-01-01T00:00:20Z 2027-01-01T00:00:40Z
          0 0 L * *        | UTC           | 2027-01-31T00:00Z | 2027-02-28T00:00Z 2027-03-31T00:00Z
          0 0 29 feb *     | UTC           | 2027-01-01T00:00Z | 2028-02-29T00:00Z 2032-02-29T00:00Z
          * * * 29 2 *     | UTC           | 2028-02-29T23:59:59Z | 2032-02-29T00:00Z
          0 0 30 2 MON     | UTC           | 2027-02-20T00:00Z | 2027-02-22T00:00Z 2028-02-07T00:00Z
          0 0 31 * *       | UTC           | 2027-01-31T00:00Z | 2027-03-31T00:00Z 2027-05-31T00:00Z
          0 0 5 * 7        | UTC           | 2027-01-01T00:00Z | 2027-01-03T00:00Z 2027-01-05T00:00Z 2027-01-10T00:00Z
          0 0 * * 6-7      | UTC           | 2027-01-01T00:00Z | 2027-01-02T00:00Z 2027-01-03T00:00Z 2027-01-09T00:00Z
          0 0 * * SAT-SUN  | UTC           | 2027-01-01T00:00Z | 2027-01-02T00:00Z 2027-01-03T00:00Z 2027-01-09T00:00Z
          0 0 * * SUN-MON  | UTC           | 2027-01-01T00:00Z | 2027-01-03T00:00Z 2027-01-04T00:00Z 2027-01-10T00:00Z
          0 0 * * 0-1      | UTC           | 2027-01-01T00:00Z | 2027-01-03T00:00Z 2027-01-04T00:00Z 2027-01-10T00:00Z
          @daily           | Asia/Tokyo    | 2027-01-01T00:00Z | 2027-01-02T00:00+09:00
          30 2 * * *       | Europe/Berlin | 2027-03-27T12:00Z | 2027-03-28T03:00+02:00 2027-03-29T02:30+02:00
          30 2 * * *       | Europe/Berlin | 2027-10-30T12:00Z | 2027-10-31T02:30+02:00 2027-11-01T02:30+01:00
          30 2 * * *       | Europe/Berlin | 2027-10-31T02:10+01:00 | 2027-11-01T02:30+01:00
          0 2,3 * * *      | Europe/Berlin | 2027-03-27T12:00Z | 2027-03-28T03:00+02:00 2027-03-29T02:00+02:00
          30 * * * *       | Europe/Berlin | 2027-03-28T01:00+01:00 | 2027-03-28T01:30+01:00 2027-03-28T03:30+02:00
          30 * * * *       | Europe/Berlin | 2027-10-31T02:00+02:00 | 2027-10-31T02:30+02:00 2027-10-31T02:30+01:00 2027-10-31T03:30+01:00
          """)
  void firesAtExpectedTimes(String cron, String zone, OffsetDateTime after, String expectedTimes) {
    List<Instant> expected =
        Stream.of(expectedTimes.split(" ", -1))
            .map(text -> OffsetDateTime.parse(text).toInstant())
            .toList();
    assertThat(computeFireTimes(cron, zone, after.toInstant(), expected.size()))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Europe/Berlin", "America/Santiago", "America/Havana", "Australia/Lord_Howe"})
  void dailyTimeFiresOncePerDayForWholeYear(String zone) {
    for (String time : List.of("0 0", "30 0", "45 1", "0 2", "15 2", "0 3", "30 23")) {
      Instant start = LocalDateTime.parse("2026-12-31T23:59").atZone(ZoneId.of(zone)).toInstant();
      assertThat(
              computeFireTimes(time + " * * *", zone, start, 365).stream()
                  .map(fireTime -> LocalDate.ofInstant(fireTime, ZoneId.of(zone))))
          .as(time)
          .isEqualTo(LocalDate.of(2027, 1, 1).datesUntil(LocalDate.of(2028, 1, 1)).toList());
    }
  }

  @Test
  void randomExpressionsFireOnlyOnMatchingDays() {
    var random = new Random(7);
    for (int i = 0; i < 300; i++) {
      CronField day = CronField.createRandom(random, 1, 31);
      CronField month = CronField.createRandom(random, 1, 12);
      CronField weekday = CronField.createRandom(random, 0, 7);
      String cron = "5 4 " + day.text() + " " + month.text() + " " + weekday.text();
      List<Instant> expected =
          LocalDate.of(2027, 1, 1)
              .datesUntil(LocalDate.of(2030, 1, 1))
              .filter(date -> month.contains(date.getMonthValue()))
              .filter(date -> {
                int dayOfWeek = date.getDayOfWeek().getValue();
                boolean onWeekday = weekday.contains(dayOfWeek) || weekday.contains(dayOfWeek % 7);
                boolean onDay = day.contains(date.getDayOfMonth());
                return (day.text().equals("*") || weekday.text().equals("*"))
                    ? onDay && onWeekday
                    : onDay || onWeekday;
              })
              .limit(25)
              .map(date -> date.atTime(4, 5).toInstant(ZoneOffset.UTC))
              .toList();
      if (!expected.isEmpty()) {
        assertThat(
                computeFireTimes(
                    cron, "UTC", Instant.parse("2027-01-01T00:00:00Z"), expected.size()))
            .as(cron)
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void randomExpressionsFireOnlyAtMatchingTimes() {
    var random = new Random(8);
    for (int i = 0; i < 200; i++) {
      CronField second = CronField.createRandom(random, 0, 59);
      CronField minute = CronField.createRandom(random, 0, 59);
      CronField hour = CronField.createRandom(random, 0, 23);
      String cron = second.text() + " " + minute.text() + " " + hour.text() + " * * *";
      int start = random.nextInt(86_400);
      List<Instant> expected =
          IntStream.rangeClosed(start + 1, start + 2 * 86_400)
              .filter(epochSecond ->
                  second.contains(epochSecond % 60)
                      && minute.contains(epochSecond / 60 % 60)
                      && hour.contains(epochSecond / 3600 % 24))
              .limit(70)
              .mapToObj(Instant::ofEpochSecond)
              .toList();
      assertThat(computeFireTimes(cron, "UTC", Instant.ofEpochSecond(start), expected.size()))
          .as(cron)
          .isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "* * * *",
        "60 * * * *",
        "0 24 * * *",
        "0 0 30 2 *",
        "0 0 L-30 * *",
        "0 0 30,L * *",
        "0 0 * * 8",
        "*/0 * * * *",
        "0 22-2 * * *",
        "a b c d e",
        "0 0 0 * * * 2027",
        "1- * * * *",
        ", * * * *"
      })
  void invalidExpressionIsRejected(String cron) {
    assertThatThrownBy(() -> new ZonedCronExpression(cron, ZoneOffset.UTC))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private record CronField(String text, Set<Integer> values) {
    static CronField createRandom(Random random, int min, int max) {
      int from = random.nextInt(min, max);
      int to = random.nextInt(from + 1, max + 1);
      int step = random.nextInt(2, 5);
      return switch (random.nextInt(8)) {
        case 0 -> new CronField("" + to, Set.of(to));
        case 1 -> new CronField(from + "," + to, Set.of(from, to));
        case 2 -> new CronField(from + "-" + to, createRange(from, to, 1));
        case 3 -> new CronField(from + "-" + to + "/" + step, createRange(from, to, step));
        case 4 -> new CronField("*/" + step, createRange(min, max, step));
        case 5 -> {
          Set<Integer> values = new HashSet<>(createRange(from, to, step));
          values.add(min + 1);
          yield new CronField(from + "-" + to + "/" + step + "," + (min + 1), values);
        }
        default -> new CronField("*", createRange(min, max, 1));
      };
    }

    static Set<Integer> createRange(int from, int to, int step) {
      return IntStream.iterate(from, value -> value <= to, value -> value + step)
          .boxed()
          .collect(Collectors.toSet());
    }

    boolean contains(int value) {
      return values.contains(value);
    }
  }
}
