package io.orderflow.system.scenario;

import static io.orderflow.system.support.ExternalClient.hasField;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.AttemptReport;
import io.orderflow.common.message.OrderEvent;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class CancelledJobTest extends SystemTest {
  @Test
  void cancelledJobKeepsItsGateUntilItsWorkerAnswers() throws IOException {
    deployWorkflow(
        "cancelled-job", "steps: [{group: key, cancel-grace: 1h, steps: [{job: grace}]}]");
    EXTERNAL_CLIENT.addOrder("grace-de", "cancelled-job", "{\"key\":\"DE\"}");
    String jobId = EXTERNAL_CLIENT.awaitJobRequest("grace", "grace-de").get("jobId").asString();
    EXTERNAL_CLIENT.send(new OrderEvent.HeartbeatJob("grace-de", null, jobId, "host-1", null));
    EXTERNAL_CLIENT.awaitTransition("grace-de", "step.activated");

    EXTERNAL_CLIENT.send(new OrderEvent.Cancel("grace-de", null, null));
    EXTERNAL_CLIENT.awaitTransition("grace-de", "order.terminating");
    EXTERNAL_CLIENT.awaitMessage(TOPICS.getJobCancellationsTopic(), hasField("jobId", jobId));
    EXTERNAL_CLIENT.addOrder("grace-fr", "cancelled-job", "{\"key\":\"FR\"}");
    EXTERNAL_CLIENT.awaitTransition("grace-fr", "step.waiting");
    EXTERNAL_CLIENT.send(
        new OrderEvent.FailJob("grace-de", null, jobId, "Stopped.", "cancelled", false)
            .withReport(AttemptReport.of(null, "host-1", "interrupted")));

    assertThat(EXTERNAL_CLIENT.awaitTransition("grace-de", "step.cancelled").get("log").asString())
        .isEqualTo("interrupted");
    EXTERNAL_CLIENT.awaitTransition("grace-de", "order.cancelled");
    EXTERNAL_CLIENT.completeJob("grace", "grace-fr", "{}");
    EXTERNAL_CLIENT.awaitResult("grace-fr");
  }
}
