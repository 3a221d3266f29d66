package io.orderflow.cli.dev;

import io.orderflow.cli.terminal.CommandException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The data directory of a dev stack, locked exclusively while the stack runs. */
final class DataDirectory implements AutoCloseable {
  private final Path root;
  private final FileChannel lockChannel;

  DataDirectory(Path root) throws IOException {
    this.root = Files.createDirectories(root);
    this.lockChannel =
        FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (!tryLock()) {
      lockChannel.close();
      throw new CommandException(
          "Another Orderflow is running on " + root + ". Stop it, or give another --data.");
    }
  }

  Path resolve(String name) {
    return root.resolve(name);
  }

  /**
   * Returns the PostgreSQL password. The first start generates it and stores it in a file that only
   * its owner can read.
   */
  String getOrCreatePostgresPassword() throws IOException {
    Path file = resolve("pg-password");
    if (!Files.exists(file)) {
      if (Files.exists(resolve("postgres/data"))) {
        throw new CommandException(file + " is missing. Put it back, or give another --data.");
      }
      byte[] randomBytes = new byte[18];
      new SecureRandom().nextBytes(randomBytes);
      Path tempFile = Files.createTempFile(root, "pg-password", "");
      Files.writeString(
          tempFile,
          HexFormat.of().formatHex(randomBytes) + "\n",
          StandardOpenOption.WRITE,
          StandardOpenOption.SYNC);
      Files.move(tempFile, file);
    }
    return Files.readString(file).strip();
  }

  @Override
  public void close() throws IOException {
    lockChannel.close();
  }

  private boolean tryLock() throws IOException {
    try {
      return lockChannel.tryLock() != null;
    } catch (OverlappingFileLockException _) {
      return false;
    }
  }
}
