package io.orderflow.report.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.orderflow.common.alert.CheckRequest;
import io.orderflow.common.http.ProblemResponse;
import io.orderflow.common.message.OrderEvent;
import io.swagger.v3.core.converter.ModelConverters;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.parameters.RequestBody;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.lang.reflect.RecordComponent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds what the controller signatures do not declare to the OpenAPI document: security schemes,
 * error responses and request bodies.
 */
final class OpenApiSchemaCustomizer {
  private OpenApiSchemaCustomizer() {}

  static void customizeDocument(OpenAPI api) {
    api.info(new Info().title("Orderflow").version("1"));
    for (String scheme : List.of("basic", "bearer")) {
      api.schemaRequirement(
              scheme, new SecurityScheme().type(SecurityScheme.Type.HTTP).scheme(scheme))
          .addSecurityItem(new SecurityRequirement().addList(scheme));
    }
    var errorResponse =
        new ApiResponse()
            .description("An error, as RFC 9457 problem details")
            .content(
                createContent(
                    "application/problem+json", registerSchema(api, ProblemResponse.class)));
    api.getPaths().values().stream()
        .flatMap(path -> path.readOperations().stream())
        .forEach(operation -> operation.getResponses().addApiResponse("default", errorResponse));

    var anyEventSchema = new Schema<Object>();
    for (JsonSubTypes.Type type : OrderEvent.class.getAnnotation(JsonSubTypes.class).value()) {
      api.schema(type.name(), createEventSchema(type));
      anyEventSchema.addOneOfItem(new Schema<>().$ref("#/components/schemas/" + type.name()));
    }
    setRequestBody(api, "/api/order-events", anyEventSchema);
    setRequestBody(api, "/api/latecomers/check", registerSchema(api, CheckRequest.class));
  }

  private static Schema<?> createEventSchema(JsonSubTypes.Type type) {
    Schema<?> eventSchema = createSchema("object");
    eventSchema
        .addProperty("type", createSchema("string")._const(type.name()))
        .addRequiredItem("type");
    eventSchema.setAdditionalProperties(false);
    addFields(eventSchema, type.value());
    return eventSchema;
  }

  private static void addFields(Schema<?> eventSchema, Class<?> recordType) {
    for (RecordComponent field : recordType.getRecordComponents()) {
      if (field.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
        addFields(eventSchema, field.getType());
        continue;
      }
      eventSchema.addProperty(field.getName(), createFieldSchema(field.getType()));
      boolean isOptional =
          field.getAnnotatedType().isAnnotationPresent(Nullable.class)
              || field.getType() == boolean.class
              || field.getName().equals("user");
      if (!isOptional) {
        eventSchema.addRequiredItem(field.getName());
      }
    }
  }

  private static Schema<?> createFieldSchema(Class<?> type) {
    return switch (type.getSimpleName()) {
      case "ObjectNode" -> createSchema("object");
      case "Instant" -> createSchema("string").format("date-time");
      case "Long" -> createSchema("integer");
      case "boolean" -> createSchema("boolean");
      default -> createSchema("string");
    };
  }

  private static Schema<Object> createSchema(String type) {
    var schema = new Schema<Object>();
    schema.addType(type);
    return schema;
  }

  private static Schema<?> registerSchema(OpenAPI api, Class<?> type) {
    var converters = ModelConverters.getInstance(true);
    converters.read(type).forEach(api::schema);
    var annotation =
        requireNonNull(type.getAnnotation(io.swagger.v3.oas.annotations.media.Schema.class));
    return new Schema<>().$ref("#/components/schemas/" + annotation.name());
  }

  private static void setRequestBody(OpenAPI api, String path, Schema<?> body) {
    requireNonNull(api.getPaths().get(path))
        .getPost()
        .requestBody(
            new RequestBody().required(true).content(createContent("application/json", body)));
  }

  private static Content createContent(String mediaType, Schema<?> schema) {
    return new Content().addMediaType(mediaType, new MediaType().schema(schema));
  }
}
