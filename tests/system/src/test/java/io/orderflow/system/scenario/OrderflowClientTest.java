package io.orderflow.system.scenario;

import static io.orderflow.system.support.AwaitSupport.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.client.EventRejectedException;
import io.orderflow.client.JobWorker;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.client.OrderflowClient;
import io.orderflow.common.kafka.TopicNames;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OrderflowClientTest extends SystemTest {
  record Amount(int cents) {}

  @Test
  void typedEventsAndResultsPassThroughTheEngine() throws Exception {
    deployWorkflow("typed", "steps: [{await: paid}, {job: double-amount}]");
    try (var client = new OrderflowClient(STACK.createKafkaConfig(), TIMEOUT);
        var _ =
            JobWorker.builder(STACK.createKafkaConfig(), "double-amount")
                .start(job -> new Amount(2 * job.getInput(Amount.class).cents()))) {
      var added = client.addOrder("typed-1", "typed", new Amount(21)).join();
      assertThat(added.transition().get("type").asString()).isEqualTo("order.started");
      assertThatThrownBy(client.addOrder("typed-2", "no-such-workflow", null)::join)
          .cause()
          .isInstanceOf(EventRejectedException.class)
          .hasMessageStartingWith("unknown-workflow: ");
      client.signalOrder("typed-1", "paid", Map.of()).join();

      assertThat(EXTERNAL_CLIENT.awaitResult("typed-1")).isEqualTo("{\"cents\":42}");
    }
  }

  @Test
  void wrongTopicPrefixFailsTheFuture() {
    var kafka = KafkaClientConfig.of(STACK.getBootstrapServers(), new TopicNames("absent."));
    try (var client = new OrderflowClient(kafka)) {
      assertThatThrownBy(client.cancelOrder("any", null)::join)
          .hasMessageContaining("There is no topic absent.transitions");
    }
  }
}
