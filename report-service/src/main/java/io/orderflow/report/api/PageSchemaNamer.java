package io.orderflow.report.api;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.http.Page;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json;
import io.swagger.v3.oas.models.media.Schema;
import java.util.Iterator;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/**
 * Names the OpenAPI schema of each {@code Page<T>} after the schema of {@code T}, whatever the Java
 * names are. A {@code @Schema} name on {@link Page} itself would merge all pages into one schema.
 */
@Component
final class PageSchemaNamer implements ModelConverter {
  private static final String NAME_PREFIX = "io.orderflow.common.api.Page";

  @Override
  public Schema<?> resolve(
      AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
    var javaType = Json.mapper().constructType(type.getType());
    if (javaType.hasRawClass(Page.class)) {
      Class<?> itemType = javaType.containedType(0).getRawClass();
      var itemSchema =
          requireNonNull(
              itemType.getAnnotation(io.swagger.v3.oas.annotations.media.Schema.class),
              () -> itemType.getName() + " is a page item and needs @Schema(name).");
      type.setName(NAME_PREFIX + StringUtils.capitalize(itemSchema.name()));
    }
    return chain.next().resolve(type, context, chain);
  }
}
