package io.orderflow.latecomer.check;

import io.orderflow.common.alert.AtomicFileWriter;
import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.CheckResultFormatter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes each result of one check to its output file, and logs it if it has changed. */
final class CheckResultWriter {
  private static final Logger LOG = LoggerFactory.getLogger("orderflow.latecomers");

  private final @Nullable Path outputFile;
  private List<?> lastLoggedKey = List.of();

  CheckResultWriter(@Nullable Path outputFile) {
    this.outputFile = outputFile;
  }

  void writeResult(CheckResult result) throws IOException {
    String text = CheckResultFormatter.formatResult(result);
    List<?> changeKey = createChangeKey(result);
    if (!changeKey.equals(lastLoggedKey)) {
      lastLoggedKey = changeKey;
      LOG.info("{}", text.stripTrailing());
    }
    if (outputFile != null) {
      AtomicFileWriter.replaceFile(outputFile, text);
    }
  }

  /**
   * Returns the parts of {@code result} used to detect a change. Durations are excluded, because
   * they differ on every run.
   */
  private static List<?> createChangeKey(CheckResult result) {
    return List.of(
        result.warnings(),
        result.total(),
        result.syncPoints(),
        result.deleteRequested(),
        result.latecomers().stream()
            .map(latecomer -> List.of(latecomer.runId(), latecomer.waitingAt()))
            .collect(Collectors.toSet()));
  }
}
