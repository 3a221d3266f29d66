package io.orderflow.engine.workflow.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the checks and warnings that apply to new files only. */
class DeploymentChecksTest {
  @TempDir private Path root;

  private static ValidationResult compileYaml(String yaml) {
    return WorkflowFileLoader.compileSource(new WorkflowSource("a", "a.workflow.yaml", yaml));
  }

  private static List<String> findWarnings(Path path) {
    ValidationResult result = WorkflowFileLoader.validatePaths(List.of(path));
    assertThat(result.diagnostics()).isEmpty();
    return WorkflowWarnings.findWarnings(List.of(path), result.definitions()).stream()
        .map(Diagnostic::toString)
        .toList();
  }

  private Path writeWorkflow(String step) throws IOException {
    return Files.writeString(
        root.resolve("checkout.workflow.yaml"),
        "variables: {amount: {required: true}, line1: {default: 1}}\nsteps:\n- " + step);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "steps: [{set: {zip: 01234}}]",
        "steps: [{job: a, input: {zips: [01234]}}]",
        "steps: [{graph: {n: {task: t, data: {phone: +4930123456}}}}]",
        "steps: [{foreach: zip, in: [01234], steps: [{job: a}]}]",
        "{variables: {zip: {default: 01234}}, steps: [{job: a}]}"
      })
  void numberThatLosesACharacterIsRejected(String yaml) {
    assertThat(compileYaml(yaml).diagnostics()).singleElement().asString().contains("for the text");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "steps: [{set: {a: '01234', b: 0, c: 0.5, d: -0.01, e: 0x1F, f: +1, g: 08:30, h: 01a}}]",
        "steps: [{job: 007, retry: 03}, {task: t, fields: {data: {options: [01, 02]}}}]"
      })
  void valueThatLosesNothingIsAccepted(String yaml) {
    assertThat(compileYaml(yaml).diagnostics()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          call: chekout                              | 3:9: warning: 'call' names the workflow 'chekout'
          add-order: chekout                         | Did you mean 'checkout'?
          {if: amuont > 1, then: [{job: a}]}         | 3:8: warning: the variable 'amuont'
          {job: a, input: {text: 'Pay ${amont.eur}'}} | Did you mean 'amount'?
          sql: select ${Amount}                      | Did you mean 'amount'?
          """)
  void probableMistakeGivesAWarning(String step, String expectedMessage) throws IOException {
    writeWorkflow(step);

    assertThat(findWarnings(root)).singleElement().asString().contains(expectedMessage);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "call: checkout",
        "call: ${name}",
        "set: {amounts: [1], total: '${amounts.sum()}'}",
        "set: {all: '${[1].map(amounts, amounts + 1)}'}",
        "{job: a, description: '${amont}', input: {call: x, if: amont, next: '${line2}'}}"
      })
  void intendedNameGivesNoWarning(String step) throws IOException {
    writeWorkflow(step);

    assertThat(findWarnings(root)).isEmpty();
  }

  @Test
  void childWorkflowsOfASingleFileAreNotChecked() throws IOException {
    assertThat(findWarnings(writeWorkflow("call: other"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop/live", "purchase/live", "shop/live/shop/checkout.test.yaml"})
  void examplesGiveNoWarningAndTheirTestFilesAreIgnored(String path) {
    assertThat(findWarnings(Path.of("../examples", path))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          group: country           | group: region               | 1
          group: country           | id: customs, group: country | 1
          id: gate, group: country | group: country              | 1
          group: country           | id: country, group: region  | 0
          id: gate, group: country | id: gate, group: region     | 0
          id: gate, group: country | id: other, group: country   | 0
          group: country           | id: block                   | 0
          """)
  void gateIsReplacedOnlyBetweenExplicitIds(String oldKeys, String newKeys, int errorCount) {
    String template = "steps: [{%s, steps: [{job: a}]}]";
    Workflow current = compileYaml(template.formatted(oldKeys)).definitions().getFirst().workflow();

    assertThat(
            GateChangeValidator.findErrors(
                current, compileYaml(template.formatted(newKeys)).definitions().getFirst()))
        .hasSize(errorCount);
  }
}
