package io.orderflow.engine.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class CommitPolicyTest {
  private final CommitPolicy commitPolicy = new CommitPolicy(0);
  private long nowNanos;

  @Test
  void commitsImmediatelyWhenDrainedUnderLowLoad() {
    pollForOneSecond(1);

    assertThat(getCommitInterval(true, 0)).isZero();
    assertThat(getCommitInterval(false, 0)).isEqualTo(CommitPolicy.DEFAULT_COMMIT_INTERVAL);
  }

  @Test
  void commitIntervalGrowsWithLoadUpToDefault() {
    pollForOneSecond(100);
    assertThat(getCommitInterval(true, 0))
        .isStrictlyBetween(Duration.ZERO, CommitPolicy.DEFAULT_COMMIT_INTERVAL);

    pollForOneSecond(1000);
    assertThat(getCommitInterval(true, 0)).isEqualTo(CommitPolicy.DEFAULT_COMMIT_INTERVAL);
  }

  @Test
  void backlogIncreasesCommitIntervalButClockSkewDoesNot() {
    pollForOneSecond(1);
    assertThat(getCommitInterval(true, 60_000)).isZero();

    pollForOneSecond(1000);
    assertThat(getCommitInterval(true, 60_000)).isEqualTo(CommitPolicy.MAX_COMMIT_INTERVAL);
  }

  private void pollForOneSecond(int recordsPerPoll) {
    for (int pollIndex = 0; pollIndex < 100; pollIndex++) {
      nowNanos += Duration.ofMillis(10).toNanos();
      commitPolicy.recordPoll(recordsPerPoll, nowNanos);
    }
    commitPolicy.recordCommit(nowNanos);
  }

  private Duration getCommitInterval(boolean drained, long recordAgeMs) {
    return Duration.ofNanos(commitPolicy.getCommitDeadlineNanos(drained, recordAgeMs) - nowNanos);
  }
}
