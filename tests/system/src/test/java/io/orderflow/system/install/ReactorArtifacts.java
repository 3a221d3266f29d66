package io.orderflow.system.install;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** The libraries that this build has packaged, for a Maven project outside the reactor. */
final class ReactorArtifacts {
  private static final Path ROOT = Path.of("../..");
  private static final Map<String, String> ARTIFACT_IDS_BY_MODULE =
      Map.of(
          "common", "common",
          "engine-core", "engine-core",
          "sdk/client", "orderflow-client",
          "sdk/spring-boot-starter", "orderflow-spring-boot-starter",
          "sdk/testkit", "orderflow-testkit");

  private ReactorArtifacts() {}

  /** Copies the POMs and jars into {@code repository}, in the layout of {@code mvn install}. */
  static void installInto(Path repository) throws IOException {
    String version = readVersion();
    installFile(ROOT.resolve("pom.xml"), repository, "orderflow", version, "pom");
    for (var entry : ARTIFACT_IDS_BY_MODULE.entrySet()) {
      Path module = ROOT.resolve(entry.getKey());
      String artifactId = entry.getValue();
      Path jar = module.resolve("target/" + artifactId + "-" + version + ".jar");
      installFile(module.resolve("pom.xml"), repository, artifactId, version, "pom");
      installFile(jar, repository, artifactId, version, "jar");
    }
  }

  private static String readVersion() throws IOException {
    var properties = new Properties();
    try (var reader =
        Files.newBufferedReader(ROOT.resolve("common/target/maven-archiver/pom.properties"))) {
      properties.load(reader);
    }
    return properties.getProperty("version");
  }

  private static void installFile(
      Path source, Path repository, String artifactId, String version, String extension)
      throws IOException {
    Path directory =
        Files.createDirectories(repository.resolve("io/orderflow", artifactId, version));
    Files.copy(source, directory.resolve(artifactId + "-" + version + "." + extension));
  }
}
