package io.orderflow.spring;

import io.orderflow.common.kafka.TopicNames;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * The starter's settings. The connection to Kafka comes from {@code spring.kafka.*}.
 *
 * @param topicPrefix Prefix of the installation's topics.
 */
@ConfigurationProperties("orderflow")
public record OrderflowProperties(
    @DefaultValue(TopicNames.DEFAULT_PREFIX) String topicPrefix,
    @DefaultValue Worker worker,
    @DefaultValue Client client) {

  public OrderflowProperties {
    if (!topicPrefix.matches("[A-Za-z0-9._-]{0,100}")) {
      throw new IllegalArgumentException(
          "orderflow.topic-prefix may hold up to 100 letters, digits, '.', '_' and '-', but is '%s'."
              .formatted(topicPrefix));
    }
  }

  /**
   * The settings of all workers.
   *
   * @param enabled Whether the JobWorker methods take jobs.
   * @param concurrency How many jobs of a queue run at once, unless the annotation sets it.
   * @param gracePeriod How long running jobs may take to end when the application stops.
   * @param name Name that reports show with each attempt. The default is PID@HOST.
   */
  public record Worker(
      @DefaultValue("true") boolean enabled,
      @DefaultValue("16") int concurrency,
      @DefaultValue("10s") @DurationUnit(ChronoUnit.SECONDS) Duration gracePeriod,
      @Nullable String name) {
    public Worker {
      if (concurrency < 1) {
        throw new IllegalArgumentException(
            "orderflow.worker.concurrency must be at least 1, but is " + concurrency + ".");
      }
    }
  }

  /**
   * The settings of the {@code OrderflowClient} bean.
   *
   * @param resultTimeout How long a future waits for the engine's response to an event.
   */
  public record Client(
      @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS) Duration resultTimeout) {}
}
