package io.orderflow.engine.execution;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.JobRequest;
import io.orderflow.engine.partition.TestEngine;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdempotencyKeyTest {
  private static List<String> listKeys(TestEngine engine, String job) {
    return engine.getJobRequests().stream()
        .filter(request -> request.job().equals(job))
        .map(JobRequest::idempotencyKey)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'A'                | 'A'                  | 1
          'A'                | 'B'                  | 2
          1                  | '1'                  | 2
          null               | ''                   | 2
          [[1], 2]           | [[1, 2]]             | 2
          {a: 1, b: [2]}     | {b: [2.0], a: 1}     | 1
          100e2147483647     | 100e2147483647       | 1
          """)
  void retriedBlockKeepsTheKeyOnlyForAnEqualItem(
      String firstItem, String secondItem, int keyCount) {
    var engine =
        createEngine(
                "steps: [{retry: 2, steps: [{job: list}, {foreach: i, in: l, steps: [{job: pay}]}]}]")
            .addOrder("o");
    engine
        .completeJob("o", "list", parseJson("{l: [" + firstItem + "]}"))
        .failJob("o", "pay")
        .advanceSeconds(1)
        .restart();
    engine.completeJob("o", "list", parseJson("{l: [" + secondItem + "]}"));

    assertThat(listKeys(engine, "pay")).hasSize(2);
    assertThat(Set.copyOf(listKeys(engine, "pay"))).hasSize(keyCount);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{call: child, retry: 2}",
        "{steps: [{call: child}], retry: 2}",
        "{call: middle, retry: 2}"
      })
  void retriedChildKeepsTheKeysOfItsJobs(String step) {
    var engine =
        createEngine("steps: [" + step + "]")
            .deployWorkflow("middle", "steps: [{call: child}]")
            .deployWorkflow("child", "steps: [{job: a}]")
            .addOrder("o");
    engine
        .failJob(engine.getJobRequests().getFirst().orderId(), "a")
        .deployWorkflow("child", "steps: [{noop: {}}, {job: a}]")
        .advanceSeconds(1);

    assertThat(listKeys(engine, "a")).hasSize(2).containsOnly(listKeys(engine, "a").getFirst());
  }

  @Test
  void eachOrderPassItemAndCallHasItsOwnKey() {
    var engine =
        createEngine(
                """
                steps:
                  - set: {n: 0}
                  - repeat:
                      - {foreach: i, in: '[1, 1]', steps: [{job: a}, {call: child}, {call: child}, {add-order: child}]}
                      - set: {n: '${n + 1}'}
                    until: n == 2
                """)
            .deployWorkflow("child", "steps: [{job: a}, {job: a}]")
            .addOrder("o")
            .addOrder("p")
            .respondToAllJobs(request -> request.createCompleteEvent(null));

    assertThat(listKeys(engine, "a")).hasSize(2 * 2 * 2 * 7).doesNotHaveDuplicates();
  }

  /** Open orders depend on the derivation, so it must never change. */
  @Test
  void derivationIsStable() {
    var engine =
        createEngine("steps: [{foreach: i, in: '[{\"a\": [1, true]}]', steps: [{job: a}]}]")
            .addOrder("o");

    assertThat(listKeys(engine, "a")).containsExactly("01a4001a-7c00-7de5-953b-2c0ff6bc0a53");
  }
}
