package io.orderflow.engine.workflow.yaml;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.StepKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Checks that the JSON schema for editors agrees with the YAML reader, as far as a schema can
 * express the rules.
 */
class SchemaTest {
  private static final JsonNode SCHEMA_JSON =
      Json.MAPPER.readTree(Path.of("../docs/workflow.schema.json"));
  private static final Schema SCHEMA =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(SCHEMA_JSON);

  /** Matches the diagnostics that a JSON schema cannot detect from the structure of one value. */
  private static final Pattern SEMANTIC_ERRORS =
      Pattern.compile(
          "cannot read the expression|has no node|join lists|join waits|several inbound|cron line|time zone|lacks this workflow|lack the required"
              + "|cannot name a queue|also called|must be a condition|must be a list, but|'options' lists|cannot change inside");

  private static JsonNode loadFullWorkflowAsJson() throws IOException {
    return Json.MAPPER.valueToTree(
        new Load(LoadSettings.builder().build())
            .loadFromString(YamlTestSupport.loadFullWorkflow()));
  }

  @Test
  void everyStepKindHasOneSyntax() {
    assertThat(StepSyntax.ALL)
        .extracting(StepSyntax::kind)
        .containsExactlyInAnyOrder(StepKind.values());
  }

  @Test
  void schemaAndReaderDefineSameKeys() {
    Map.of(
            "", YamlReader.KEYS,
            "/definitions/variable", YamlReader.VARIABLE_KEYS,
            "/definitions/schedule", ScheduleReader.KEYS,
            "/definitions/retry", StepReader.RETRY_KEYS,
            "/definitions/email", JobStepParser.EMAIL_KEYS,
            "/definitions/field", TaskStepParser.FIELD_KEYS,
            "/definitions/edge", GraphReader.EDGE_KEYS)
        .forEach((pointer, keys) ->
            assertThat(SCHEMA_JSON.at(pointer + "/properties").propertyNames())
                .hasSameElementsAs(keys));
    assertThat(toStringList(SCHEMA_JSON.at("/definitions/commonKey/enum")))
        .isEqualTo(StepReader.COMMON_KEYS);
    assertThat(toStringList(SCHEMA_JSON.at("/definitions/nodeKey/enum")))
        .isEqualTo(GraphReader.NODE_KEYS);
    assertThat(
            SCHEMA_JSON
                .at("/definitions/node/oneOf")
                .valueStream()
                .map(kind -> toStringList(kind.at("/propertyNames/anyOf/0/enum"))))
        .isEqualTo(
            StepSyntax.ALL.stream()
                .map(kind ->
                    Stream.concat(Stream.of(kind.key()), kind.optionKeys().stream()).toList())
                .toList());
  }

  @Test
  void schemaAndReaderAcceptWorkflowWithEveryKey() throws IOException {
    JsonNode workflow = loadFullWorkflowAsJson();
    assertThat(SCHEMA_JSON.at("/definitions/node/properties").propertyNames())
        .allMatch(key -> workflow.findValue(key) != null);
    assertThat(SCHEMA.validate(workflow)).isEmpty();
    assertThat(YamlTestSupport.getDiagnostics(YamlTestSupport.loadFullWorkflow())).isEmpty();
  }

  @Test
  void schemaAndReaderAgreeOnRandomMutations() throws IOException {
    var random = new Random(3);
    JsonNode sample = loadFullWorkflowAsJson();
    JsonNode values =
        Json.MAPPER.readTree(
            "[null, true, 0, 2, 1.5, \"\", \"word\", \"5s\", [], [\"word\"], {}, {\"job\": \"j\"}]");
    List<String> keys = List.copyOf(SCHEMA_JSON.at("/definitions/node/properties").propertyNames());
    var disagreements = new TreeSet<String>();
    for (int i = 0; i < 1200; i++) {
      ObjectNode workflow = (ObjectNode) sample.deepCopy();
      workflow
          .putArray("steps")
          .add(sample.get("steps").get(i % sample.get("steps").size()).deepCopy());
      List<ObjectNode> objects =
          collectObjects(workflow).filter(candidate -> !candidate.isEmpty()).toList();
      ObjectNode object = objects.get(random.nextInt(objects.size()));
      List<String> candidateKeys = i % 5 == 0 ? keys : List.copyOf(object.propertyNames());
      String key = candidateKeys.get(random.nextInt(candidateKeys.size()));
      if (i % 5 == 1) {
        object.remove(key);
      } else {
        object.set(key, values.get(random.nextInt(values.size())));
      }
      List<String> diagnostics = YamlTestSupport.getDiagnostics(workflow.toString());
      boolean agrees =
          SCHEMA.validate(workflow).isEmpty()
              ? diagnostics.stream().allMatch(SEMANTIC_ERRORS.asPredicate())
              : !diagnostics.isEmpty();
      if (!agrees) {
        disagreements.add(key + ": " + object.get(key) + " " + diagnostics);
      }
    }
    assertThat(disagreements).isEmpty();
  }

  private static Stream<ObjectNode> collectObjects(JsonNode node) {
    return Stream.concat(
        node instanceof ObjectNode object ? Stream.of(object) : Stream.empty(),
        node.valueStream().flatMap(SchemaTest::collectObjects));
  }

  private static List<String> toStringList(JsonNode list) {
    return list.valueStream().map(JsonNode::asString).toList();
  }
}
