package io.orderflow.testkit.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.yaml.YamlElement;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class TestFileRunnerTest {
  private static final String CASE_START = "- name: a\n  workflow: shop/pay\n  ";

  @TempDir private Path root;

  @BeforeEach
  void writeWorkflow() throws IOException {
    Files.createDirectory(root.resolve("shop"));
    Files.writeString(
        root.resolve("shop/pay.workflow.yaml"),
        """
        variables: {amount: {default: 1}}
        steps: [{job: charge}, {await: paid, timeout: 2d}, {job: ship}]
        """);
  }

  private TestResult runFile(byte[] content) throws IOException {
    Path file = Files.write(root.resolve("shop/pay.test.yaml"), content);
    List<TestResult> results = TestFileRunner.runPaths(List.of(file, root));
    assertThat(results).hasSize(1);
    return results.getFirst();
  }

  private TestResult runFile(String text) throws IOException {
    return runFile(text.getBytes(UTF_8));
  }

  @Test
  void differenceIsPrintedWithTheStepsThatRan() throws IOException {
    TestResult result =
        runFile(
            CASE_START
                + "expect: {state: completed, jobs: [charge, ship], variables: {amount: 2}}");

    assertThat(result.status()).isEqualTo(TestResult.Status.FAILED);
    assertThat(result.message())
        .contains(
            "state: expected completed, but was failed (timeout: ",
            "jobs: expected [charge, ship], but was [charge]",
            "variables.amount: expected 2, but was 1",
            "+0ms  step.completed charge",
            "+2d  step.failed paid");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {error: broken}                     | error: expected broken, but was timeout
          {after: 1d, waits-at: [ship]}       | after 1d: waits-at: expected [ship], but was [paid]
          {variables: {a.b: null}}            | variables.a.b: expected null, but was absent
          {inputs: {charge: {amount: '1'}}}   | inputs.charge.amount: expected "1", but was 1
          {inputs: {ship: {}}}                | but was never requested
          {orders: {b: {jobs: []}}}           | order 'b': state: expected an order, but was absent
          """)
  void eachKindOfDifferenceFails(String expectation, String expectedMessage) throws IOException {
    assertThat(runFile(CASE_START + "expect: " + expectation).message()).contains(expectedMessage);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          varaibles: {}                        | 3:3: unknown key 'varaibles' in this case. Did you mean 'variables'?
          jobs: {chrage: {complete: {}}}       | 3:10: the workflow has no job or task 'chrage'. Did you mean 'charge'?
          jobs: {charge: {compete: {}}}        | Did you mean 'complete'?
          jobs: {charge: []}                   | the list of responses is empty
          jobs: {charge: {after: soon}}        | 'after' must be a duration
          variables: {zip: 01234}              | 3:20: YAML reads 01234 as the number 1234
          events: [{type: order.singal}]       | Did you mean 'order.signal'?
          events: [{tpye: order.cancel}]       | Did you mean 'type'?
          events: [{aftre: 1h, type: order.cancel}] | Did you mean 'after'?
          events: [{type: order.signal}]       | 3:12: this event is invalid.
          events: [{type: job.complete}]       | Put the response under 'jobs'
          scheduled: true                      | 'shop/pay' has no schedules
          start: tomorrow                      | must be a time with an offset
          """)
  void invalidCaseIsReportedWithItsPosition(String line, String expectedMessage)
      throws IOException {
    TestResult result = runFile(CASE_START + line + "\n  expect: {state: failed}\n");

    assertThat(result.status()).isEqualTo(TestResult.Status.INVALID);
    assertThat(result.message()).contains("pay.test.yaml:3:", expectedMessage);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                                      | A test file is a list of cases.
          []                                                      | the file has no cases
          {name: a}                                               | must be a list of cases
          [{name: a, workflow: shop/pay, expect: {}}]             | this expects nothing
          [{name: a, workflow: shop/pay, expect: {state: faild}}] | Did you mean 'failed'?
          [{name: a, workflow: shop/pya, expect: {jobs: []}}]     | Did you mean 'shop/pay'?
          """)
  void invalidFileIsReported(String text, String expectedMessage) throws IOException {
    assertThat(runFile(text).message()).contains(expectedMessage);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void fileSavedOnWindowsRuns(String charset) throws IOException {
    String text = "\uFEFF" + CASE_START + "expect: {error: timeout, variables: {amount: 1.0}}\n";

    assertThat(runFile(text.replace("\n", "\r\n").getBytes(Charset.forName(charset))).status())
        .isEqualTo(TestResult.Status.PASSED);
  }

  @Test
  void rejectedOrderCanBeExpected() throws IOException {
    String lines = "variables: {orderId: x}\n  expect: {state: rejected, error: invalid-variables}";

    assertThat(runFile(CASE_START + lines).message()).isEmpty();
  }

  @Test
  void rejectedEventFailsTheCase() throws IOException {
    String lines = "events: [{after: 3d, type: order.cancel}]\n  expect: {state: failed}";

    assertThat(runFile(CASE_START + lines).message()).contains("The engine rejected an event");
  }

  @Test
  void onlyReachableWorkflowsMustBeValid() throws IOException {
    Files.writeString(root.resolve("broken.workflow.yaml"), "steps: [{jbo: a}]");
    assertThat(runFile(CASE_START + "expect: {state: failed}").message()).isEmpty();

    Files.writeString(root.resolve("shop/pay.workflow.yaml"), "steps: [{call: broken}]");
    assertThat(runFile(CASE_START + "expect: {state: failed}").message())
        .contains("broken.workflow.yaml:1:10: unknown key 'jbo'");
  }

  @Test
  void schemaHasTheKeysOfTheParser() throws IOException {
    JsonNode definitions = readSchema().get("definitions");

    Map.of(
            "case", TestFileParser.CASE_KEYS,
            "result", StubParser.STUB_KEYS,
            "failure", StubParser.FAILURE_KEYS,
            "check", ExpectationParser.CHECK_KEYS,
            "order", ExpectationParser.ORDER_KEYS)
        .forEach((name, keys) ->
            assertThat(definitions.get(name).get("properties").propertyNames())
                .containsExactlyInAnyOrderElementsOf(keys));
    assertThat(definitions.at("/order/properties/state/enum").valueStream().map(JsonNode::asString))
        .containsExactlyElementsOf(ExpectationParser.STATES);
    assertThat(definitions.at("/event/properties/type/enum").valueStream().map(JsonNode::asString))
        .containsExactlyInAnyOrderElementsOf(EventParser.KEYS_BY_TYPE.keySet());
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop/checkout", "shop/retail", "closing/closing"})
  void schemaAcceptsTheExamples(String name) throws IOException {
    String text = Files.readString(Path.of("../../examples/shop/live", name + ".test.yaml"));
    var builder = new WorkflowBuilder(new WorkflowSource(name, name, text));

    assertThat(
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7)
                .getSchema(readSchema())
                .validate(YamlElement.parseDocument(text, builder).orElseThrow().readJson()))
        .isEmpty();
  }

  private static JsonNode readSchema() throws IOException {
    return Json.MAPPER.readTree(Files.readString(Path.of("../../docs/test.schema.json")));
  }
}
