package io.orderflow.platform.kafka;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/**
 * Limits the total memory for the block cache, indexes and write buffers of all RocksDB stores in a
 * process.
 */
public final class SharedRocksDbMemory implements RocksDBConfigSetter {
  static final String BYTES_CONFIG = "orderflow.state.cache.bytes";

  private record MemoryPool(Cache cache, WriteBufferManager writeBufferManager) {
    static MemoryPool of(long bytes) {
      var cache = new LRUCache(bytes, -1, false, 0.2);
      return new MemoryPool(cache, new WriteBufferManager(bytes / 2, cache));
    }
  }

  private static final Map<Long, MemoryPool> POOLS_BY_SIZE = new ConcurrentHashMap<>();

  @Override
  public void setConfig(String storeName, Options options, Map<String, Object> config) {
    MemoryPool pool =
        POOLS_BY_SIZE.computeIfAbsent((Long) config.get(BYTES_CONFIG), MemoryPool::of);
    var tableConfig = (BlockBasedTableConfig) options.tableFormatConfig();
    tableConfig.setBlockCache(pool.cache());
    tableConfig.setCacheIndexAndFilterBlocks(true);
    tableConfig.setCacheIndexAndFilterBlocksWithHighPriority(true);
    options.setTableFormatConfig(tableConfig);
    options.setWriteBufferManager(pool.writeBufferManager());

    // Each new order is a lookup miss, so every level and the memtable need a Bloom filter.
    options.setOptimizeFiltersForHits(false);
    options.setMemtablePrefixBloomSizeRatio(0.02);
    options.setMemtableWholeKeyFiltering(true);
  }

  /** Does nothing, because the shared memory pool lives as long as the process. */
  @Override
  public void close(String storeName, Options options) {}
}
