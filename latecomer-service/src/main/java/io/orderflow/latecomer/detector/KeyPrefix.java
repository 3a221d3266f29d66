package io.orderflow.latecomer.detector;

import io.orderflow.common.state.StateKey;

/** The first byte of each state key. These bytes are stored, so they must never change. */
enum KeyPrefix {
  FORMAT('F'),
  CLOCK('T'),
  RUN('R'),
  STEP('S'),
  INDEX_SIZE('G'),
  INDEX_ENTRY('I'),
  SYNC_WAITER('W'),
  SYNC_COUNT('C'),
  DURATIONS('L'),
  APPLIED_OFFSET('O');

  private final byte prefix;

  KeyPrefix(char prefix) {
    this.prefix = (byte) prefix;
  }

  StateKey toKey() {
    return StateKey.of(new byte[] {prefix});
  }
}
