package io.orderflow.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * The most recently cancelled jobs, as 64-bit hashes in two generations of open-addressing tables.
 * When the current generation is full, it replaces the previous one. Thread-safe.
 */
final class CancelledJobSet {
  /** Two full generations of this size take 32 MiB. */
  static final int DEFAULT_GENERATION_SIZE = 1 << 20;

  private static final int INITIAL_TABLE_LENGTH = 16;
  private static final long EMPTY_SLOT = 0;

  private final int generationSize;
  private final MessageDigest digest;
  private long[] currentTable = new long[INITIAL_TABLE_LENGTH];
  private long[] previousTable = new long[1];
  private int currentCount;

  /** Creates a set that retains at least the last {@code generationSize} jobs. */
  CancelledJobSet(int generationSize) {
    this.generationSize = generationSize;
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM must provide SHA-256.", e);
    }
  }

  synchronized void add(JobKey job) {
    if (currentCount == generationSize) {
      previousTable = currentTable;
      currentTable = new long[INITIAL_TABLE_LENGTH];
      currentCount = 0;
    } else if (2 * currentCount == currentTable.length) {
      long[] grownTable = new long[2 * currentTable.length];
      for (long hash : currentTable) {
        if (hash != EMPTY_SLOT) {
          grownTable[findSlot(grownTable, hash)] = hash;
        }
      }
      currentTable = grownTable;
    }
    long hash = computeHash(job);
    currentTable[findSlot(currentTable, hash)] = hash;
    currentCount++;
  }

  synchronized boolean contains(JobKey job) {
    if (currentCount == 0) {
      return false;
    }
    long hash = computeHash(job);
    return currentTable[findSlot(currentTable, hash)] == hash
        || previousTable[findSlot(previousTable, hash)] == hash;
  }

  /** Returns the index that holds {@code hash}, or else the empty slot where it belongs. */
  private static int findSlot(long[] table, long hash) {
    int mask = table.length - 1;
    int index = (int) hash & mask;
    while (table[index] != EMPTY_SLOT && table[index] != hash) {
      index = (index + 1) & mask;
    }
    return index;
  }

  private long computeHash(JobKey job) {
    byte[] bytes = digest.digest((job.orderId() + '\0' + job.jobId()).getBytes(UTF_8));
    // The sign bit keeps a hash distinct from EMPTY_SLOT.
    return ByteBuffer.wrap(bytes).getLong() | Long.MIN_VALUE;
  }
}
