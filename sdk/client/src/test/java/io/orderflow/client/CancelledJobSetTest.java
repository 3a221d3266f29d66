package io.orderflow.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CancelledJobSetTest {
  @Test
  void retainsExactlyTheLastTwoGenerations() {
    var jobs = new CancelledJobSet(1024);
    IntStream.range(0, 4000).forEach(i -> jobs.add(new JobKey("order", "job-" + i)));

    assertThat(IntStream.range(0, 5000).filter(i -> jobs.contains(new JobKey("order", "job-" + i))))
        .isEqualTo(IntStream.range(2048, 4000).boxed().toList());
    assertThat(jobs.contains(new JobKey("other order", "job-3999"))).isFalse();
  }
}
