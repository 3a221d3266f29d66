package io.orderflow.engine.workflow.yaml;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.RetryPolicy;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.compiler.ParseResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class YamlReaderTest {
  private static List<Step> readSteps(String text) {
    return YamlTestSupport.readWorkflow(text).orElseThrow().root().action().children();
  }

  private static List<String> readReportedStepIds(String text) {
    return YamlTestSupport.readWorkflow(text)
        .orElseThrow()
        .root()
        .flatten()
        .filter(Step::reported)
        .map(Step::id)
        .toList();
  }

  @Test
  void scalarsUseYaml12TypesAndKeepDigits() {
    var job =
        (Action.Job)
            readSteps(
                    """
                    steps:
                      - job: a
                        input: [NO, on, 2027-01-31, 1_000, 12:30, 010, 0x1F, 19.90, 9007199254740993, +1e3, '5', !!str 6, True, ~]
                    """)
                .get(0)
                .action();
    assertThat(job.input().evaluate(_ -> null).toString().replace('"', '\''))
        .isEqualTo(
            "['NO','on','2027-01-31','1_000','12:30',10,31,19.90,9007199254740993,1E+3,'5','6',true,null]");
  }

  @Test
  void defaultStepIdComesFromActionOrPosition() {
    assertThat(
            readReportedStepIds(
                """
                steps:
                  - job: charge
                  - job: notify
                  - if: paid
                    then: [{task: Pack it}, {job: notify}]
                    else: [{await: payment}, {set: {late: true}}]
                  - foreach: item
                    id: items
                    in: items
                    steps: [{sleep: 1s}]
                  - graph: {first: {parallel: []}, second: {job: ship, id: last}}
                """))
        .containsExactly(
            "charge",
            "notify-2",
            "Pack it",
            "notify-3.1.2",
            "payment",
            "set-3.2.2",
            "items",
            "sleep-4.1",
            "first",
            "last");
  }

  @Test
  void groupIdIsIndependentOfOtherSteps() {
    assertThat(
            readReportedStepIds(
                """
                steps:
                  - job: country
                  - graph: {country: {noop: {}}}
                  - {group: '${ country }', steps: []}
                  - {group: country, id: second, steps: []}
                """))
        .containsExactly("country-1", "country-2.1", "country", "second");
  }

  @Test
  void anchorsAndMergesShareSettings() {
    List<Step> steps =
        readSteps(
            """
            steps:
              - &careful {job: a, timeout: PT1M, retry: {attempts: 3, delay: 5s, backoff: 1.5, max-delay: 1m}}
              - {job: b, <<: *careful}
              - *careful
            """);
    assertThat(steps).extracting(Step::id).containsExactly("a-1", "b", "a-3");
    assertThat(steps).extracting(Step::timeout).containsOnly(Duration.ofMinutes(1));
    assertThat(steps)
        .extracting(Step::retryPolicy)
        .containsOnly(new RetryPolicy(3, Duration.ofSeconds(5), 1.5, Duration.ofMinutes(1)));
  }

  @Test
  void onlyBuiltInStepsAreRetriedByDefault() {
    assertThat(readSteps("steps: [{job: sql}, {sql: select 1}, {sql: select 1, retry: 1}]"))
        .extracting(step -> step.retryPolicy().maxAttempts())
        .containsExactly(1, BuiltinJobs.DEFAULT_RETRY_POLICY.maxAttempts(), 1);
  }

  @Test
  void versionDependsOnTextButNotLineEndingsOrByteOrderMark() {
    String version = YamlTestSupport.readWorkflow("steps:\n- job: a\n").orElseThrow().version();
    assertThat(YamlTestSupport.readWorkflow("\uFEFFsteps:\r\n- job: a\r\n").orElseThrow().version())
        .isEqualTo(version);
    assertThat(YamlTestSupport.readWorkflow("steps:\n- job: b\n").orElseThrow().version())
        .isNotEqualTo(version);
  }

  @Test
  void allErrorsAreReportedTogetherWithPositions() {
    assertThat(
            YamlTestSupport.getDiagnostics(
                """
                varaibles: {}
                steps:
                  - job: charge
                    timout: 30s
                    retry: {attempts: 0}
                  - graph:
                      stock: {job: stock, on-success: [ship]}
                      payment: {job: pay, on-success: [ship, shop]}
                      fraud: {job: fraud}
                      ship: {job: ship, join: [stock, fraud]}
                """))
        .containsExactly(
            "f:1:1: unknown key 'varaibles' in the workflow. Did you mean 'variables'?",
            "f:4:5: unknown key 'timout' in this 'job' step. Did you mean 'timeout'?",
            "f:5:23: 'attempts' must be a whole number from 1 to 2147483647, but is '0'.",
            "f:8:46: this graph has no node 'shop'. Did you mean 'ship'?",
            "f:10:31: join lists 'fraud', but no edge leads from 'fraud' to 'ship'. Inbound nodes: stock, payment.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          charge => must be a step, such as 'job: charge'
          job:\u00a0a => a no-break space
          {job: a, retry: {attempts: '3'}} => but is the quoted text '3'
          {jbo: a} => Did you mean 'job'?
          {timeout: 1s} => this step needs one of the keys job, task
          {job: a, task: b} => this has 'job' and 'task'
          {job: a, if: paid} => put it in the list 'then'
          {job: a, job: b} => 'job' is given twice
          {job: a, colour: red} => Known keys: job, queue, input, run-timeout, id
          {job: a, on-success: [b]} => unknown key 'on-success'
          {job: pack it} => 'pack it' cannot name a queue
          {job: '${kind}'} => 'job' must be a fixed name
          {job: builtin-sql} => belongs to a built-in worker
          {job: a, timeout: 30} => must be a duration: 500ms
          {job: a, timeout: 0s} => a timeout of zero
          {job: a, on-failure: stop} => one of fail, suspend
          {job: a, retry: {attempts: 2, delay: 1m, max-delay: 1s}} => at least as long as 'delay'
          {job: a, id: x}, {job: b, id: x} => is also called 'x'
          {if: paid, thne: []} => Did you mean 'then'?
          {if: !paid , then: []} => '!paid' is read as a YAML tag
          {if: a = 1, then: []} => To compare, write ==
          {if: 5, then: []} => must be a condition
          {set: {a: ${b}}} => put all of it in quotes
          {set: {a: '${b'}} => the closing '}' is missing
          {set: {a: red, large}} => 'large' has no value
          {set: {a: .inf}} => a number that JSON can hold
          {set: {'a[0]': 1}} => names no variable
          {set: {planDay: x}} => only the engine sets 'planDay'
          {sleep: soon} => must be a duration
          {foreach: items, steps: []} => needs 'in'
          {foreach: i, in: l, steps: [], collect: i} => needs 'into'
          {foreach: i, in: l, steps: [], collect: {n: i.n}, into: r} => could be text or an expression
          {repeat: []} => needs 'while' or 'until'
          {repeat: [], while: a, until: b} => not both
          {group: a, steps: []}, {group: a, steps: []} => give each an id
          {group: a.b + c, steps: [{try: [{set: {a: 1}}], catch: []}]} => 'a' cannot change inside the group
          {group: a, steps: [{foreach: a, in: l, steps: []}]} => 'a' cannot change inside the group
          {sync: s, needs: {checkout: 1}} => Add 'shop/checkout: 1'
          {sql: "select 'a from t"} => unbalanced quote
          {task: t, fields: {ok: bool}} => one of text, number
          {email: {to: a@example.com, subject: s}} => needs 'body'
          {graph: {a: {noop: {}, on-success: [b]}, b: {noop: {}, on-error: [a]}}} => a -> b -> a. To run steps again, put them in a 'repeat'
          {graph: {a: {noop: {}, on-success: [a]}}} => cycle: a -> a
          {graph: {a: {noop: {}, on-success: c}, b: {noop: {}, on-success: c}, c: {noop: {}}}} => it needs 'join'
          {graph: {a: {noop: {}, on-success: b, on-error: b}, b: {noop: {}, join: 2}}} => only 1 can arrive
          {graph: {a: {noop: {}, cancel-rest: true}}} => needs 'join'
          """)
  void invalidStepYieldsOneDiagnosticWithHint(String step, String expectedMessage) {
    assertThat(YamlTestSupport.getDiagnostics("steps: [" + step + "]"))
        .singleElement()
        .asString()
        .contains(expectedMessage);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          variables: {channel: web} => must be {required: true} or {default: value}
          variables: {a: {default: '${b}'}} => takes no ${…}
          variables: {a: {required: yes}} => must be true or false
          description: Order #${id} => starts a comment
          description: be\u0007ll => f:2:16: YAML does not allow the character U+0007
          schedules: [{cron: 0 0 30 2 *, zone: UTC}] => there is no such day
          schedules: [{cron: 0 0 * * *, zone: Europe/Olso}] => Europe/Oslo
          schedules: [{cron: 0 0 * * *}] => needs 'zone'
          schedules: [{cron: 0 0 * * *, zone: UTC}]\\nvariables: {a: {required: true}} => lack the required variable 'a'
          ---\\nsteps: [] => a file holds one workflow
          variables: &v {a: *v} => no anchor '&v' is complete
          """)
  void errorOutsideStepsYieldsOneDiagnostic(String lines, String expectedMessage) {
    assertThat(YamlTestSupport.getDiagnostics("steps: []\n" + lines.replace("\\n", "\n")))
        .singleElement()
        .asString()
        .contains(expectedMessage);
  }

  @Test
  void groupMaySetFieldThatItsKeyDoesNotRead() {
    assertThat(
            YamlTestSupport.getDiagnostics(
                "steps: [{group: order.country, steps: [{set: {order.paid: true}}]}]"))
        .isEmpty();
  }

  @Test
  void exponentialAliasExpansionIsRejected() {
    var text = new StringBuilder("a0: &a0 [x, x]\n");
    IntStream.range(1, 40)
        .forEach(i -> text.append("a%1$d: &a%1$d [*a%2$d, *a%2$d]\n".formatted(i, i - 1)));
    assertThat(YamlTestSupport.getDiagnostics(text.toString()))
        .singleElement()
        .asString()
        .contains("expand to more than 1 MiB");
  }

  @Test
  void nestingIsLimitedTo64LevelsIncludingAliases() {
    IntFunction<String> nestedListGenerator = levels -> "[".repeat(levels) + "]".repeat(levels);
    assertThat(
            YamlTestSupport.getDiagnostics(
                "steps: [{job: a, input: " + nestedListGenerator.apply(61) + "}]"))
        .isEmpty();
    for (String input :
        List.of(
            nestedListGenerator.apply(62),
            nestedListGenerator.apply(200_000),
            "[&a " + nestedListGenerator.apply(60) + ", [*a]]")) {
      assertThat(YamlTestSupport.getDiagnostics("steps: [{job: a, input: " + input + "}]"))
          .singleElement()
          .asString()
          .contains("more than 64 levels");
    }
  }

  @Test
  void graphSizeIsLimitedOnlyByMaxSteps() {
    IntFunction<String> chainGenerator =
        size ->
            IntStream.range(1, size)
                .mapToObj(i -> "n%d: {job: j, on-success: n%d}".formatted(i, i + 1))
                .collect(
                    Collectors.joining(
                        ",\n  ", "steps: [{graph: {", ", n" + size + ": {job: j}}}]"));
    assertThat(readReportedStepIds(chainGenerator.apply(9_999)))
        .hasSize(9_999)
        .doesNotHaveDuplicates();
    assertThat(YamlTestSupport.getDiagnostics(chainGenerator.apply(10_000)))
        .singleElement()
        .asString()
        .contains("at most 10000 steps");
  }

  @Test
  void corruptedFileYieldsWorkflowOrDiagnosticsWithValidPositions() throws IOException {
    String sample = YamlTestSupport.loadFullWorkflow();
    var random = new Random(42);
    String[] fragments = {
      "", "", "\n", "  ", "\t", ":", "- ", "[", "}", "'", "\"", "\\", "${", "*x", "&x ", "!", "#",
      "~", "😀", "\0", "1e999", "%", "|", "? ", "---\n"
    };
    int validCount = 0;
    for (int i = 0; i < 1500; i++) {
      int index = random.nextInt(sample.length() - 8);
      String text =
          sample.substring(0, index)
              + fragments[random.nextInt(fragments.length)]
              + (i % 10 == 0 ? "" : sample.substring(index + random.nextInt(8)));
      ParseResult result = YamlTestSupport.readWorkflow(text);
      assertThat(result.diagnostics().isEmpty()).as(text).isEqualTo(result.workflow() != null);
      assertThat(result.diagnostics())
          .allMatch(diagnostic ->
              diagnostic.line() >= 1
                  && diagnostic.line() <= text.lines().count() + 1
                  && diagnostic.column() >= 1);
      if (result.workflow() != null) {
        assertThat(result.workflow().root().flatten().filter(Step::reported).map(Step::id))
            .doesNotHaveDuplicates();
        validCount++;
      }
    }
    assertThat(validCount).isBetween(30, 1000);
  }
}
