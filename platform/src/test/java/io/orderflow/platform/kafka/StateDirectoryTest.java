package io.orderflow.platform.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateDirectoryTest {
  @TempDir private Path rootDirectory;

  @Test
  void stateFromOtherTopicsIsDeleted() throws IOException {
    var directory = new StateDirectory(rootDirectory);
    directory.prepareForTopic("first");
    Path sstFile = Files.createDirectory(rootDirectory.resolve("0_0"));

    directory.prepareForTopic("first");
    assertThat(sstFile).exists();
    directory.prepareForTopic("second");
    assertThat(sstFile).doesNotExist();
  }
}
