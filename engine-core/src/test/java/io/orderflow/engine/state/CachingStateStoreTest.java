package io.orderflow.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.state.StateKey;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CachingStateStoreTest {
  private static final StateCodec CODEC = new StateCodec(List.of());

  private final WriteCountingByteStore byteStore = new WriteCountingByteStore();

  @ParameterizedTest
  @ValueSource(longs = {0, 500, 1 << 20})
  void behavesAsMapForAnyCacheSize(long cacheBytes) {
    var random = new Random(cacheBytes);
    var expected = new TreeMap<StateKey, Integer>();
    var saved = new TreeMap<StateKey, Integer>();
    var store = new CachingStateStore(byteStore, CODEC, cacheBytes);
    for (int iteration = 0; iteration < 20_000; iteration++) {
      StateKey key = createKey(random.nextInt(30));
      switch (random.nextInt(12)) {
        case 0, 1, 2, 3 -> {
          store.put(key, iteration);
          expected.put(key, iteration);
        }
        case 4, 5 -> {
          store.delete(key);
          expected.remove(key);
        }
        case 6 -> {
          StateKey to = createKey(key.getLastNumber() + 5);
          int limit = 1 + random.nextInt(7);
          assertThat(store.scanRange(key, to, limit, Integer.class))
              .containsExactlyElementsOf(
                  expected.subMap(key, true, to, true).entrySet().stream().limit(limit).toList());
        }
        case 8 -> {
          store.rollback();
          expected = new TreeMap<>(saved);
        }
        case 7 -> {
          store.flush();
          saved = new TreeMap<>(expected);
          store =
              random.nextBoolean() ? store : new CachingStateStore(byteStore, CODEC, cacheBytes);
        }
        default -> assertThat(store.get(key, Integer.class)).isEqualTo(expected.get(key));
      }
    }
  }

  @Test
  void flushWritesOnlyFinalValues() {
    var store = new CachingStateStore(byteStore, CODEC, 1 << 20);
    for (int value = 0; value < 100; value++) {
      store.put(createKey(1), value);
    }
    assertThat(store.get(createKey(2), Integer.class)).isNull();
    store.put(createKey(2), 0);
    store.delete(createKey(2));

    store.flush();

    assertThat(byteStore.writeCount).isEqualTo(1);
  }

  private static StateKey createKey(long number) {
    return KeyPrefix.ITERATION.toKey().append(number);
  }

  private static final class WriteCountingByteStore implements OrderedByteStore {
    private final TreeMap<StateKey, byte[]> values = new TreeMap<>();
    int writeCount;

    @Override
    public byte[] get(StateKey key) {
      return values.get(key);
    }

    @Override
    public void put(StateKey key, byte[] value) {
      writeCount++;
      values.put(key, value);
    }

    @Override
    public void delete(StateKey key) {
      writeCount++;
      values.remove(key);
    }

    @Override
    public List<Map.Entry<StateKey, byte[]>> scanRange(StateKey from, StateKey to, int limit) {
      return values.subMap(from, true, to, true).entrySet().stream()
          .limit(limit)
          .map(Map.Entry::copyOf)
          .toList();
    }
  }
}
