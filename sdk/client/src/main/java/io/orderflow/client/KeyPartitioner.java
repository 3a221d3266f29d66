package io.orderflow.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.common.utils.Utils;

/** Maps an order id, or any other name, to the partition that owns it. */
public final class KeyPartitioner {
  private KeyPartitioner() {}

  /** Returns the partition that Java's default partitioner gives the record key {@code key}. */
  public static int getPartition(String key, int partitionCount) {
    return Utils.toPositive(Utils.murmur2(key.getBytes(UTF_8))) % partitionCount;
  }
}
