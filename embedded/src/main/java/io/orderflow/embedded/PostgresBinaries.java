package io.orderflow.embedded;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.file.PathUtils;
import org.tukaani.xz.XZInputStream;

/** Extracts the PostgreSQL binaries once from the class path into the user's cache directory. */
final class PostgresBinaries {
  private static final String VERSION = "17.11.0";

  private PostgresBinaries() {}

  /**
   * Returns the directory of the binaries, extracting them if needed. Uses {@code
   * fallbackDirectory} if the home directory is not writable.
   */
  static synchronized Path getBinDirectory(Path fallbackDirectory) throws IOException {
    Path userHome = Path.of(System.getProperty("user.home"));
    Path cacheDirectory =
        Files.isWritable(userHome) ? userHome.resolve(".cache/orderflow") : fallbackDirectory;
    Path installDirectory =
        Files.createDirectories(cacheDirectory)
            .resolve("postgres-" + VERSION + "-" + detectPlatform());
    try (var lockChannel =
        FileChannel.open(
            cacheDirectory.resolve("postgres-binaries.lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      lockChannel.lock();
      if (!Files.exists(installDirectory)) {
        Path temporaryDirectory = cacheDirectory.resolve("postgres-binaries.partial");
        if (Files.exists(temporaryDirectory)) {
          PathUtils.deleteDirectory(temporaryDirectory);
        }
        extractArchive(temporaryDirectory);
        Files.move(temporaryDirectory, installDirectory);
      }
    }
    return installDirectory.resolve("bin");
  }

  private static String detectPlatform() {
    String osName = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String architecture = System.getProperty("os.arch");
    return (osName.startsWith("mac") ? "darwin" : osName)
        + "-"
        + switch (architecture) {
          case "amd64" -> "x86_64";
          case "aarch64" -> "arm_64";
          default -> architecture;
        };
  }

  private static void extractArchive(Path targetDirectory) throws IOException {
    InputStream archive =
        PostgresBinaries.class.getResourceAsStream("/postgres-" + detectPlatform() + ".txz");
    if (archive == null) {
      throw new IllegalStateException(
          "This package has no PostgreSQL binaries for "
              + detectPlatform()
              + ". Build it on this platform, or with -Dpostgres.platform set to linux-amd64,"
              + " linux-arm64v8, darwin-amd64 or darwin-arm64v8.");
    }
    try (var tar = new TarArchiveInputStream(new XZInputStream(new BufferedInputStream(archive)))) {
      for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
        Path file = targetDirectory.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        if (entry.isSymbolicLink()) {
          Files.createSymbolicLink(file, Path.of(entry.getLinkName()));
        } else if (entry.isFile()) {
          Files.copy(tar, file);
          Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
      }
    }
  }
}
