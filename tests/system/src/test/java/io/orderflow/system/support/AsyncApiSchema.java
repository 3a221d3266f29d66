package io.orderflow.system.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.orderflow.common.message.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Validates messages against {@code docs/asyncapi.yaml}. Unlike the published schemas, it rejects
 * undocumented fields.
 */
public final class AsyncApiSchema {
  private static final Schema MESSAGE_SCHEMA = loadSchema();

  private AsyncApiSchema() {}

  public static JsonNode assertMatchesSchema(JsonNode message) {
    assertThat(MESSAGE_SCHEMA.validate(message).isEmpty())
        .as("asyncapi.yaml describes %s", message)
        .isTrue();
    return message;
  }

  private static Schema loadSchema() {
    try {
      String yaml = Files.readString(Path.of("../../docs/asyncapi.yaml"));
      JsonNode document =
          Json.MAPPER.valueToTree(new Load(LoadSettings.builder().build()).loadFromString(yaml));
      document
          .at("/components/schemas")
          .valueStream()
          .filter(component -> component.has("required"))
          .forEach(component -> ((ObjectNode) component).put("additionalProperties", false));
      ObjectNode schema = Json.createObject().set("components", document.get("components"));
      schema.putArray("anyOf").addAll(document.get("channels").findValues("payload"));
      return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(schema);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
