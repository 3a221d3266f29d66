package io.orderflow.cli.worker;

import io.orderflow.client.JobContext;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

final class JobFixtures {
  /** Larger than a pipe's buffer, and harmful if a shell expanded it. */
  static final ObjectNode LARGE_VARIABLES =
      Json.createObject().put("text", "$(exit 9) ".repeat(30_000));

  private JobFixtures() {}

  static JobContext createJob(@Nullable Instant deadline) {
    return new JobContext(
        new JobRequest(
            JobRequest.TYPE,
            "j",
            "k",
            "A1",
            "r",
            "w",
            "s",
            "export",
            1,
            deadline,
            LARGE_VARIABLES,
            null));
  }
}
