package io.orderflow.engine.deployment;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.loader.WorkflowDefinition;
import io.orderflow.engine.workflow.loader.WorkflowFormat;
import tools.jackson.databind.JsonNode;

/**
 * One workflow version in the workflows topic. It stores the source text, from which the model is
 * compiled.
 *
 * @param scheduled whether the workflow has schedules, so that other workflows are not compiled
 *     until they run
 */
record StoredDefinition(
    int format,
    String name,
    String version,
    WorkflowFormat syntax,
    boolean scheduled,
    String text) {
  static final int FORMAT_VERSION = 1;

  static StoredDefinition of(WorkflowDefinition definition) {
    return new StoredDefinition(
        FORMAT_VERSION,
        definition.getName(),
        definition.getVersion(),
        definition.getFormat(),
        !definition.workflow().schedules().isEmpty(),
        definition.source().text());
  }

  static StoredDefinition decode(byte[] json) {
    JsonNode tree = Json.MAPPER.readTree(json);
    int format = tree.path("format").asInt(0);
    if (format != FORMAT_VERSION) {
      throw new IllegalStateException(
          "The definition has format %d, but this engine reads format %d."
              .formatted(format, FORMAT_VERSION));
    }
    return Json.MAPPER.treeToValue(tree, StoredDefinition.class);
  }

  Workflow compileWorkflow() {
    return syntax.parseWorkflow(new WorkflowSource(name, name + "@" + version, text)).orElseThrow();
  }
}
