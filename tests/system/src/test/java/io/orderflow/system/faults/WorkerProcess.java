package io.orderflow.system.faults;

import static java.nio.file.StandardOpenOption.APPEND;

import io.orderflow.client.JobWorker;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * The worker of {@link WorkerHandoverScenario}. It appends the id of each order whose job it starts
 * to a file, and a slow job runs until a release file exists.
 */
public final class WorkerProcess {
  private WorkerProcess() {}

  /**
   * Takes the paths of the client properties, the file to append to, and the release file. The
   * worker starts once the file to append to exists.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    var properties = new Properties();
    try (var in = Files.newInputStream(Path.of(args[0]))) {
      properties.load(in);
    }
    Map<String, Object> config = new HashMap<>();
    properties.forEach((name, value) -> config.put((String) name, value));
    var kafka = KafkaClientConfig.of(config, new TopicNames(TopicNames.DEFAULT_PREFIX));
    // Loads the Kafka classes ahead of the start, which the scenario waits for.
    kafka.createConsumer(Map.of()).close();
    while (!Files.exists(Path.of(args[1]))) {
      Thread.sleep(100);
    }
    JobWorker worker =
        JobWorker.builder(kafka, WorkerHandoverScenario.QUEUE)
            .start(job -> {
              String orderId = job.getRequest().orderId();
              Files.writeString(Path.of(args[1]), orderId + "\n", APPEND);
              while (orderId.startsWith(WorkerHandoverScenario.SLOW_ID_PREFIX)
                  && !Files.exists(Path.of(args[2]))) {
                Thread.sleep(100);
              }
              return null;
            });
    Runtime.getRuntime().addShutdownHook(new Thread(() -> worker.stop(Duration.ofMinutes(5))));
  }
}
