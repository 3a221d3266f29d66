package io.orderflow.system.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The three services, each run from its own jar. */
enum Service {
  ENGINE,
  LATECOMER,
  REPORT;

  Path findJar() throws IOException {
    Path buildDirectory = Path.of("../..", this + "-service", "target");
    try (var jars = Files.newDirectoryStream(buildDirectory, "*-exec.jar")) {
      return jars.iterator().next().toAbsolutePath();
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
