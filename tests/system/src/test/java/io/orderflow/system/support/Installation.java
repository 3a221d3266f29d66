package io.orderflow.system.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** The distribution archive, unpacked outside the checkout once per JVM. */
public final class Installation {
  public static final Path HOME = unpackArchive();

  private Installation() {}

  public static List<String> buildCommand(String... args) {
    return Stream.concat(Stream.of(HOME.resolve("bin/orderflow").toString()), Stream.of(args))
        .toList();
  }

  private static Path unpackArchive() {
    try {
      Path home = Files.createTempDirectory("orderflow package");
      Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxr-xr-x"));
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(home.toFile())));
      String archive = Path.of("../../cli/target/orderflow.tar").toAbsolutePath().toString();
      new TestProcess(home, Map.of(), List.of("tar", "-xf", archive, "--strip-components=1"))
          .awaitExit()
          .assertSuccess();
      // Keeps the launcher from creating its AOT cache in the background, which could outlast a
      // test.
      Files.createFile(home.resolve("classes.aot"));
      return home;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
