package io.orderflow.report.api;

import io.orderflow.platform.security.PathAccessRules;
import java.util.List;
import org.springdoc.core.configuration.SpringDocConfiguration;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springdoc.core.properties.SpringDocConfigProperties;
import org.springdoc.core.utils.SpringDocUtils;
import org.springdoc.webmvc.core.configuration.SpringDocWebMvcConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Configures the OpenAPI document, and the API paths that need a login but no role. */
@Configuration(proxyBeanMethods = false)
@ImportAutoConfiguration({
  SpringDocConfiguration.class,
  SpringDocConfigProperties.class,
  SpringDocWebMvcConfiguration.class
})
class ApiConfiguration {
  @Bean
  PathAccessRules apiAccessRules() {
    return new PathAccessRules(List.of(), List.of("/api/order-events", "/api/tasks", "/api/task"));
  }

  @Bean
  OpenApiCustomizer openApiSchemaCustomizer() {
    SpringDocUtils.getConfig()
        .replaceWithClass(JsonNode.class, Object.class)
        .replaceWithClass(ObjectNode.class, Object.class);
    return OpenApiSchemaCustomizer::customizeDocument;
  }
}
