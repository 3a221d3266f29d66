package io.orderflow.engine.state;

import java.util.Arrays;

/**
 * The format in which one partition writes. It rises once every partition has announced a release
 * that reads a newer one. It is not stored, because each stored value starts with its format.
 */
public final class ActiveFormat {
  /** Later releases use format numbers up to this one. Any other first byte is invalid data. */
  private static final int MAX_FORMAT = 8;

  private final StoredFormat release;
  private final int[] newestByPartition;
  private int number;

  public ActiveFormat(StoredFormat release, int partitionCount) {
    this.release = release;
    this.newestByPartition = new int[partitionCount];
    this.number = release.initial();
  }

  /** Returns the highest format that this partition's release reads. */
  public int getNewest() {
    return release.newest();
  }

  /** Whether everything that this release can write may be written. */
  public boolean isNewest() {
    return number == release.newest();
  }

  /** Records that {@code partition} runs a release that reads formats up to {@code newest}. */
  public void recordAnnouncement(int partition, int newest) {
    newestByPartition[partition] = newest;
    int readByAll = Arrays.stream(newestByPartition).min().orElseThrow();
    number = Math.max(number, Math.min(readByAll, release.newest()));
  }

  byte getNumber() {
    return (byte) number;
  }

  /**
   * Checks the format of data that is being read. Its writer has seen that format announced by all.
   */
  void acceptFormat(int dataFormat) {
    if (dataFormat < 1 || dataFormat > MAX_FORMAT) {
      throw new IllegalArgumentException("Invalid format number " + dataFormat + ".");
    }
    if (dataFormat > release.newest()) {
      throw new UnsupportedFormatException(dataFormat, release.newest());
    }
    number = Math.max(number, dataFormat);
  }

  /** Whether {@code name} belongs to a format that some partition may not read yet. */
  boolean isInactiveName(String name) {
    return release.addedNames().entrySet().stream()
        .anyMatch(added -> added.getKey() > number && added.getValue().contains(name));
  }
}
