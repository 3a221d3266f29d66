package io.orderflow.engine.state;

import io.orderflow.common.state.StateKey;

/** The first byte of each state key. These bytes are stored, so their meaning must never change. */
public enum KeyPrefix {
  COUNTER('#'),
  ORDER('o'),
  LARGE_VARIABLES('v'),
  ITERATION('i'),
  FOREACH_LIST('l'),
  ITERATION_RESULT('r'),
  RECURSION('u'),
  CANCELLED_WORK('n'),
  SIGNALS('s'),
  BUFFERED_SIGNALS('e'),
  DEFERRED_EVENTS('h'),
  TIMER('t'),
  LOCK_STATE('g'),
  LOCK_REQUEST('m'),
  LOCK_QUEUE('q'),
  LOCK_QUEUE_BY_KEY('c'),
  BARRIER_WAITER('y'),
  BARRIER_QUEUE('z'),
  JOB_STOP_STATE('j'),
  STOPPED_JOB_QUEUE('k'),
  SCHEDULES('d'),
  JOB_TOPIC('b'),
  INPUT_GAPS('a'),
  INPUT_POSITIONS('p'),
  DEFERRED_INPUTS('w'),
  DEFERRED_ORDERS('x');

  private final char prefix;

  KeyPrefix(char prefix) {
    this.prefix = prefix;
  }

  public StateKey toKey() {
    return StateKey.of(new byte[] {(byte) prefix});
  }
}
