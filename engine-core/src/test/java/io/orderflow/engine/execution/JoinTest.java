package io.orderflow.engine.execution;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.RejectionCode;
import io.orderflow.engine.partition.TestEngine;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JoinTest {
  private static TestEngine startThreeBranchJoin(String join) {
    return createEngine(
            """
            steps:
              - graph:
                  a: {job: a, on-success: [j], on-error: [noop], retry: {attempts: 2, delay: 1s}}
                  b: {job: b, on-success: [j], on-error: [noop]}
                  c: {job: c, on-success: [j]}
                  j: {job: j, %s}
            """
                .formatted(join))
        .addOrder("o");
  }

  private static long countJoinStarts(TestEngine engine) {
    return engine.getJobRequests().stream().filter(request -> request.job().equals("j")).count();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          all    | a b c  | 0 0 1
          one    | c a b  | 1 1 1
          2      | c a b  | 0 1 1
          2      | !b a c | 0 0 1
          [a, b] | c a b  | 0 0 1
          [a, b] | a b c  | 0 1 1
          active | !b a c | 0 0 1
          active | a c !b | 0 0 1
          """)
  void startsExactlyOnceWhenJoinIsSatisfied(
      String join, String responses, String expectedStartCounts) {
    var engine = startThreeBranchJoin("join: " + join);
    List<String> actualStartCounts = new ArrayList<>();
    for (String job : responses.split(" ", -1)) {
      actualStartCounts.add(
          String.valueOf(
              countJoinStarts(
                  job.startsWith("!")
                      ? engine.failJob("o", job.substring(1))
                      : engine.completeJob("o", job))));
      engine.restart();
    }

    assertThat(String.join(" ", actualStartCounts)).isEqualTo(expectedStartCounts);
    assertThat(engine.completeJob("o", "j").getOutcome("o")).isEqualTo("completed");
  }

  @Test
  void failsWhenLastBranchTakesErrorEdge() {
    var engine =
        startThreeBranchJoin("join: all")
            .completeJob("o", "a")
            .completeJob("o", "c")
            .failJob("o", "b");

    assertThat(engine.getOutcome("o")).isEqualTo("failed: join-unsatisfiable");
    assertThat(engine.getFinalTransition("o").error().message()).endsWith("Dead routes: b.");
    assertThat(countJoinStarts(engine)).isZero();
  }

  @Test
  void joinFailureCanBeHandled() {
    var engine =
        startThreeBranchJoin("join: [a, b], on-error: [noop]")
            .failJob("o", "b")
            .completeJob("o", "a")
            .completeJob("o", "c");

    assertThat(engine.getHistory("o")).contains("step.failed j").endsWith("order.completed");
  }

  @Test
  void activeJoinFailsOnUnhandledBranchFailure() {
    var engine = startThreeBranchJoin("join: active").completeJob("o", "a").failJob("o", "c");

    assertThat(engine.getHistory("o")).contains("step.failed j");
    assertThat(engine.completeJob("o", "b").getOutcome("o")).isEqualTo("failed: broken");
  }

  @Test
  void graphReportsNodeFailureInsteadOfJoinFailure() {
    var engine =
        createEngine(
            """
            steps:
              - graph:
                  a: {noop: {}, on-success: [j]}
                  review: {job: review, on-success: [j], on-error: [refuse]}
                  refuse: {fail: Not approved, code: refused}
                  j: {join: all, job: j}
            """);

    assertThat(engine.addOrder("o").failJob("o", "review").getOutcome("o"))
        .isEqualTo("failed: refused");
  }

  @Test
  void waitsForRetryingBranch() {
    var engine =
        startThreeBranchJoin("join: all")
            .failJob("o", "a")
            .completeJob("o", "b")
            .completeJob("o", "c");
    assertThat(countJoinStarts(engine)).isZero();

    assertThat(countJoinStarts(engine.advanceSeconds(1).completeJob("o", "a"))).isOne();
  }

  @Test
  void variablesOfAllBranchesAreVisibleAfterJoin() {
    var engine =
        startThreeBranchJoin("join: all")
            .completeJob("o", "a", parseJson("{x: 1}"))
            .completeJob("o", "b", parseJson("{y: 2}"))
            .completeJob("o", "c", parseJson("{z: 3}"));

    assertThat(engine.getPendingJobRequest("o", "j").variables())
        .isEqualTo(parseJson("{x: 1, y: 2, z: 3}"));
  }

  @Test
  void cancelRestEndsUnfinishedBranches() {
    var engine =
        createEngine(
            """
            steps:
              - graph:
                  fast: {job: fast, on-success: [j]}
                  slow: {job: slow, on-success: [slower]}
                  slower: {job: slower, on-success: [j]}
                  j: {join: one, cancel-rest: true, noop: {}}
            """);
    engine.addOrder("o").completeJob("o", "fast").completeJob("o", "slow");

    assertThat(engine.getHistory("o"))
        .contains("step.cancelled slow", "step.skipped slower")
        .endsWith("order.completed");
    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.STALE_JOB);
  }

  @ParameterizedTest
  @CsvSource({"a, b", "b, a"})
  void deadPathsPropagateTransitivelyAndSkipJoin(String firstJob, String secondJob) {
    var engine =
        createEngine(
            """
            steps:
              - graph:
                  a: {job: a, on-success: [{to: deep, if: 'false'}]}
                  deep: {job: deep, on-success: [deeper]}
                  deeper: {job: deeper, on-success: [j]}
                  b: {job: b, on-error: [j]}
                  j: {join: all, job: j}
            """);
    engine.addOrder("o").completeJob("o", firstJob).completeJob("o", secondJob);

    assertThat(engine.getHistory("o"))
        .contains("step.skipped deep", "step.skipped deeper", "step.skipped j")
        .endsWith("order.completed");
  }

  @Test
  void onCompleteEdgeDoesNotHandleFailure() {
    var engine =
        createEngine("steps: [{graph: {a: {job: a, on-complete: [tidy]}, tidy: {job: tidy}}}]");
    engine.addOrder("o").failJob("o", "a").completeJob("o", "tidy");

    assertThat(engine.getOutcome("o")).isEqualTo("failed: broken");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "repeat: %s, until: 'false', max: 2",
        "foreach: i, in: '[1, 2]', concurrency: 1, steps: %s"
      })
  void eachLoopIterationHasNewJoinState(String loop) {
    String body =
        "[{graph: {a: {job: a, on-success: [j]}, b: {job: b, on-success: [j]}, j: {join: all, job: j}}}]";
    var engine = createEngine("steps: [{" + loop.formatted(body) + "}]");
    engine
        .addOrder("o")
        .completeJob("o", "a")
        .completeJob("o", "b")
        .completeJob("o", "j")
        .completeJob("o", "a");
    assertThat(countJoinStarts(engine)).isOne();

    assertThat(countJoinStarts(engine.completeJob("o", "b"))).isEqualTo(2);
  }
}
