package io.orderflow.cli.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** A copy of {@code examples/shop}, extracted from the class path. */
record ExampleFiles(Path root) {
  private static final String RESOURCE_DIRECTORY = "io/orderflow/cli/demo/shop/";

  static ExampleFiles copyTo(Path root) throws IOException {
    for (Resource resource :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath:" + RESOURCE_DIRECTORY + "**/*.*")) {
      String url = resource.getURL().toString();
      Path targetFile =
          root.resolve(
              url.substring(url.lastIndexOf(RESOURCE_DIRECTORY) + RESOURCE_DIRECTORY.length()));
      Files.createDirectories(targetFile.getParent());
      Files.write(targetFile, resource.getContentAsByteArray());
    }
    return new ExampleFiles(root);
  }

  Path getLiveDirectory() {
    return root.resolve("live");
  }

  Path getSettingsFile() {
    return root.resolve("settings.yaml");
  }

  String readSchemaSql() throws IOException {
    return Files.readString(root.resolve("schema.sql"));
  }
}
