package io.orderflow.platform.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * A consumer without a group for a low-traffic topic. Its long fetch wait reduces idle load on
 * client and broker without delaying records. {@link #close} does not wait for the pending fetch.
 */
public final class LongPollConsumer<K> extends KafkaConsumer<K, byte[]> {
  private static final int FETCH_WAIT_MS = 5000;

  public LongPollConsumer(Map<String, Object> config, Deserializer<K> keyDeserializer) {
    super(withLongFetchWait(config), keyDeserializer, new ByteArrayDeserializer());
  }

  @Override
  public void close() {
    close(CloseOptions.timeout(Duration.ZERO));
  }

  private static Map<String, Object> withLongFetchWait(Map<String, Object> config) {
    var longPollConfig = new HashMap<>(config);
    longPollConfig.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, FETCH_WAIT_MS);
    return longPollConfig;
  }
}
