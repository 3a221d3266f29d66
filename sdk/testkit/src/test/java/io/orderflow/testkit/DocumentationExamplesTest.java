package io.orderflow.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Durations;
import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.expression.Expressions;
import io.orderflow.testkit.file.TestFileRunner;
import io.orderflow.testkit.file.WorkflowTests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Runs the examples of docs/workflows.md and docs/testing.md, and those under examples/. */
class DocumentationExamplesTest {
  private static String readDocumentation() throws IOException {
    return Files.readString(Path.of("../../docs/workflows.md"));
  }

  private static Optional<String> findAnnotation(String example, String label) {
    return Pattern.compile("(?m)^# " + label + "(.*)$")
        .matcher(example)
        .results()
        .map(match -> match.group(1))
        .findFirst();
  }

  static Stream<String> provideWorkflowExamples() throws IOException {
    return Pattern.compile("(?s)```yaml\n(.*?)```")
        .matcher(readDocumentation())
        .results()
        .map(match -> match.group(1));
  }

  @ParameterizedTest
  @MethodSource("provideWorkflowExamples")
  void workflowExampleRunsAsDocumented(String example) {
    String name = findAnnotation(example, "live/").orElse("main").replace(".workflow.yaml", "");
    var engine =
        new WorkflowTestEngine(WorkflowTestEngine.DEFAULT_START_TIME)
            .deployWorkflow(name, example)
            .completeOtherJobs()
            .addOrder("a", name, parseAnnotation(example, "given: "))
            .advanceTime(
                findAnnotation(example, "after: ").flatMap(Durations::parse).orElse(Duration.ZERO));

    OrderHistory order = engine.getOrder("a");
    assertThat(String.join(", ", order.getJobNames()))
        .isEqualTo(findAnnotation(example, "jobs: ").orElse(""));
    Optional<String> expectedWaitStep = findAnnotation(example, "waits at: ");
    assertThat(order.getState()).isEqualTo(expectedWaitStep.isPresent() ? "running" : "completed");
    assertThat(order.getWaitingSteps()).isEqualTo(expectedWaitStep.stream().toList());
    parseAnnotation(example, "result: ")
        .forEachEntry(
            (variable, value) -> assertThat(order.getVariables().get(variable)).isEqualTo(value));
  }

  private static JsonNode parseAnnotation(String example, String label) {
    return Json.MAPPER.readTree(findAnnotation(example, label).orElse("{}"));
  }

  /** Writes each YAML block of docs/testing.md to the file in its first line, and runs them. */
  @Test
  void testingGuideExamplesPass(@TempDir Path directory) throws IOException {
    var blocks =
        Pattern.compile("(?s)```yaml\n# (live/\\S+)\n(.*?)```")
            .matcher(Files.readString(Path.of("../../docs/testing.md")));
    while (blocks.find()) {
      Path file = directory.resolve(blocks.group(1));
      Files.createDirectories(file.getParent());
      Files.writeString(file, blocks.group(2));
    }

    assertThat(TestFileRunner.runPaths(List.of(directory)))
        .hasSizeGreaterThan(3)
        .allSatisfy(result -> assertThat(result.message()).isEmpty());
  }

  @TestFactory
  Stream<DynamicTest> exampleWorkflowsPassTheirTests() {
    return WorkflowTests.createTests(Path.of("../../examples"));
  }

  static Stream<Arguments> provideExpressionExamples() throws IOException {
    return Pattern.compile("(?m)^\\| `([^`]+)` \\| `([^`]+)` \\|$")
        .matcher(readDocumentation())
        .results()
        .map(match -> Arguments.of(match.group(1), match.group(2)));
  }

  @ParameterizedTest
  @MethodSource("provideExpressionExamples")
  void expressionExampleEvaluatesAsDocumented(String source, String expectedJson) {
    assertThat(Expressions.compileCel(source).evaluate(_ -> null))
        .isEqualTo(Json.MAPPER.readTree(expectedJson));
  }
}
