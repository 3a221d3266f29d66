package io.orderflow.common.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobEventsTest {
  private static final AttemptReport REPORT =
      new AttemptReport(Instant.parse("2027-01-31T08:00:00Z"), "host-1", "done");

  @Test
  void eventsOfJobsInFlightSurviveSerialization() {
    for (OrderEvent event :
        List.of(
            new OrderEvent.CompleteJob("o", null, "j", null).withReport(REPORT),
            new OrderEvent.FailJob("o", null, "j", "busy", null, true)
                .withReport(REPORT)
                .withRetryAfter(Duration.ofSeconds(90)),
            new OrderEvent.HeartbeatJob("o", null, "j", "host-1", REPORT.startedAt()),
            new OrderEvent.Cancel("o", null, null, true),
            new OrderEvent.Delete("o", null, null, null, null, true))) {
      assertThat(new EventDecoder().decode(Json.serialize(event)))
          .isEqualTo(new EventDecoder.Valid(event));
    }
  }

  @Test
  void unforcedCancelOmitsForce() {
    assertThat(Json.serialize(new OrderEvent.Cancel("o", null, null)))
        .asString(UTF_8)
        .doesNotContain("force");
  }

  @Test
  void logKeepsItsLastWholeCharacters() {
    String log = new AttemptReport(null, null, "€".repeat(10_000) + "end").log();

    assertThat(log).isEqualTo("€".repeat((AttemptReport.MAX_LOG_BYTES - 3) / 3) + "end");
  }
}
