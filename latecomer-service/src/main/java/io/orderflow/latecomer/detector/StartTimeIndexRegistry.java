package io.orderflow.latecomer.detector;

import io.orderflow.common.state.StateKey;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The non-empty start time indexes of one partition. */
final class StartTimeIndexRegistry {
  private record StoredIndex(StartTimeIndex.Id id, long size) {}

  private final TypedStateStore store;
  private final Map<StartTimeIndex.Id, StartTimeIndex> indexesById = new LinkedHashMap<>();
  private final Set<StartTimeIndex> dirtyIndexes = new LinkedHashSet<>();

  StartTimeIndexRegistry(TypedStateStore store) {
    this.store = store;
    for (StoredIndex storedIndex :
        store.getAllByPrefix(KeyPrefix.INDEX_SIZE.toKey(), StoredIndex.class)) {
      indexesById.put(
          storedIndex.id(), new StartTimeIndex(store, storedIndex.id(), storedIndex.size()));
    }
  }

  Collection<StartTimeIndex> getIndexes() {
    return indexesById.values();
  }

  void addRun(OpenRun run) {
    getIndexForUpdate(run).addRun(run);
  }

  void removeRun(OpenRun run) {
    getIndexForUpdate(run).removeRun(run);
  }

  void flush() {
    for (StartTimeIndex startTimeIndex : dirtyIndexes) {
      StartTimeIndex.Id id = startTimeIndex.getId();
      StateKey key =
          KeyPrefix.INDEX_SIZE.toKey().append(id.workflow()).append(id.planDay().toString());
      if (startTimeIndex.size() == 0) {
        store.delete(key);
        indexesById.remove(id);
      } else {
        store.put(key, new StoredIndex(id, startTimeIndex.size()));
      }
    }
    dirtyIndexes.clear();
  }

  private StartTimeIndex getIndexForUpdate(OpenRun run) {
    StartTimeIndex startTimeIndex =
        indexesById.computeIfAbsent(
            new StartTimeIndex.Id(run.workflow, run.planDay),
            id -> new StartTimeIndex(store, id, 0));
    dirtyIndexes.add(startTimeIndex);
    return startTimeIndex;
  }
}
