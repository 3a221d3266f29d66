package io.orderflow.engine.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.loader.WorkflowFormat;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/**
 * Loads the records of a workflows topic in format 1. Running orders reference their steps by
 * position and their locks by step id, so each stored source must still compile to its stored
 * outline.
 */
class StoredFormatTest {
  private static final JsonNode TOPIC_RECORDS =
      Json.MAPPER.readTree(Path.of("src/test/resources/workflows/topic-format-1.json"));

  private static WorkflowCache loadCache(JsonNode topicRecords) {
    var cache = new WorkflowCache();
    topicRecords.forEachEntry((key, value) ->
        cache.applyRecord(
            key, value.isString() ? value.stringValue().getBytes(UTF_8) : Json.serialize(value)));
    cache.commitCurrentVersions();
    return cache;
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop/everything", "shop/approval"})
  void storedVersionCompilesToStoredOutline(String name) {
    Workflow workflow = loadCache(TOPIC_RECORDS).findCurrent(name).orElseThrow();
    JsonNode outline = Json.MAPPER.valueToTree(WorkflowOutlineFactory.of(workflow));
    assertThat(outline)
        .isEqualTo(TOPIC_RECORDS.get(WorkflowTopicKeys.formatOutlineKey(name, workflow.version())));
  }

  @Test
  void schedulesAndDirectoryDeploymentsAreRead() {
    WorkflowCache cache = loadCache(TOPIC_RECORDS);
    assertThat(cache.getScheduledWorkflows())
        .extracting(Workflow::name)
        .containsExactly("shop/everything");
    assertThat(cache.getDirectoryDeployments())
        .isEqualTo(
            Map.of(
                "shop/approval",
                new DirectoryDeploymentRecord(
                    "/live", cache.getCurrentVersions().get("shop/approval"))));
  }

  @Test
  void newerFormatIsRejected() {
    assertThatThrownBy(() -> StoredDefinition.decode("{\"format\":2}".getBytes(UTF_8)))
        .hasMessageContaining("format 2");
  }

  @Test
  void storedVersionWithLeadingZeroKeepsItsNumber() {
    String yaml = "{variables: {zip: {default: 01234}}, steps: [{job: a}]}";
    var stored = new StoredDefinition(1, "main", "v", WorkflowFormat.YAML, false, yaml);

    assertThat(stored.compileWorkflow().variables().getFirst().defaultValue()).hasToString("1234");
  }
}
