package io.orderflow.cli.order;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.http.StepAttempt;
import io.orderflow.common.http.StepExecution;
import io.orderflow.common.message.Failure;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class AttemptFormatterTest {
  @Test
  void logIsPrefixedAndItsControlCharactersAreEscaped() {
    Instant time = Instant.EPOCH;
    var attempt =
        new StepAttempt(
            1, null, time, null, "w\n1", new Failure("exit-1", "Failed."), "one\r\n\u001b[2Jtwo\n");
    var step =
        new StepExecution(
            3,
            "pay",
            "job",
            "pay",
            null,
            "running",
            1,
            time,
            null,
            0,
            null,
            null,
            null,
            null,
            null,
            List.of(attempt));

    assertThat(AttemptFormatter.formatAttempts(List.of(step)).strip().lines())
        .containsExactly(
            "Step 3 (pay), attempt 1",
            "  Worker     w\\n1",
            "  Started    1970-01-01T00:00:00Z",
            "  Error      exit-1: Failed.",
            "  | one",
            "  | \\u001b[2Jtwo");
  }
}
