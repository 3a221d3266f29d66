package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.message.Json;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.StoredFormat;
import io.orderflow.engine.state.UnsupportedFormatException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Runs two releases side by side. The next release is this one, with the type id of {@code sleep}
 * frames declared as new in format 3.
 */
class RollingUpgradeTest {
  private static final StoredFormat PREVIOUS_RELEASE = new StoredFormat(2, 2, Map.of());
  private static final StoredFormat NEXT_RELEASE =
      new StoredFormat(2, 3, Map.of(3, Set.of("sleep")));
  private static final int UPGRADED = 0;

  private final TestEngine engine =
      createEngine("steps: [{job: a}, {sleep: 1m}, {job: b}]")
          .deployWorkflow("plain", "steps: [{group: '1', steps: [{job: a}]}]");

  @BeforeEach
  void upgradeOnePartition() {
    engine.containsFaults = true;
    engine.partitionContexts.forEach(partition -> partition.storedFormat = PREVIOUS_RELEASE);
    runRelease(UPGRADED, NEXT_RELEASE);
  }

  @Test
  void upgradedPartitionWritesWhatPreviousReleaseReads() {
    String orderId = findUpgradedOrderId("plain");
    engine.addOrder(orderId, "plain", Json.createObject());
    assertThat(getStoredFormats()).containsOnly((byte) 2);

    runRelease(UPGRADED, PREVIOUS_RELEASE);

    assertThat(engine.completeJob(orderId, "a").getOutcome(orderId)).isEqualTo("completed");
  }

  @Test
  void inputThatNeedsNewFormatWaitsUntilEveryPartitionIsUpgraded() {
    String orderId = findUpgradedOrderId("new");
    engine.addOrder(orderId).completeJob(orderId, "a").suspendOrder(orderId).advanceSeconds(120);
    assertThat(engine.getHistory(orderId)).containsExactly("order.started", "step.started a");
    assertThat(getStoredFormats()).containsOnly((byte) 2);

    upgradeAllPartitions();
    engine.resumeOrder(orderId).advanceSeconds(61).completeJob(orderId, "b");

    assertThat(engine.getHistory(orderId))
        .containsSubsequence("step.completed a", "order.suspended", "order.completed");
    assertThat(engine.getRejections()).isEmpty();
    assertThat(engine.faults).isEmpty();
  }

  @Test
  void previousReleaseRefusesStateOnceNewFormatIsActive() {
    upgradeAllPartitions();
    String orderId = findUpgradedOrderId("late");
    engine.addOrder(orderId);

    assertThatThrownBy(
            () -> {
              runRelease(UPGRADED, PREVIOUS_RELEASE);
              engine.completeJob(orderId, "a");
            })
        .isInstanceOf(UnsupportedFormatException.class);
  }

  private void upgradeAllPartitions() {
    IntStream.range(0, engine.partitionCount)
        .forEach(partition -> runRelease(partition, NEXT_RELEASE));
  }

  private void runRelease(int partition, StoredFormat release) {
    engine.partitionContexts.get(partition).storedFormat = release;
    engine.restart().advanceSeconds(2).advanceSeconds(2);
  }

  private String findUpgradedOrderId(String prefix) {
    return IntStream.iterate(0, index -> index + 1)
        .mapToObj(index -> prefix + index)
        .filter(orderId -> engine.partitioner.applyAsInt(orderId) == UPGRADED)
        .findFirst()
        .orElseThrow();
  }

  /** Returns the first byte of each stored value. Counters are plain numbers, with no format. */
  private List<Byte> getStoredFormats() {
    StateKey firstKeyAfterCounters = KeyPrefix.COUNTER.toKey().getUpperBound();
    return engine
        .partitionContexts
        .get(UPGRADED)
        .state
        .tailMap(firstKeyAfterCounters)
        .values()
        .stream()
        .map(value -> value[0])
        .toList();
  }
}
