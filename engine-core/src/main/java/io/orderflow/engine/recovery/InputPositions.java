package io.orderflow.engine.recovery;

import java.util.Map;

/**
 * How far a partition has applied each input topic. It commits with the state, so unlike the
 * consumer group's offsets it does not expire.
 */
public record InputPositions(Map<String, Position> byTopic) {
  /** {@code nextOffset} is valid only in the topic with {@code topicId}. */
  public record Position(String topicId, long nextOffset) {}
}
