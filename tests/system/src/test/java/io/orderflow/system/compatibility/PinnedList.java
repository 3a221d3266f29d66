package io.orderflow.system.compatibility;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.fail;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Compares names that are stored or public with a checked-in list. */
public final class PinnedList {
  private PinnedList() {}

  /** Fails unless {@code lines}, in any order, are those of src/test/resources/pinned/fileName. */
  public static void assertMatches(String fileName, Stream<String> lines) throws IOException {
    Path expectedFile = Path.of("src/test/resources/pinned", fileName).toAbsolutePath();
    Path actualFile = Files.createDirectories(Path.of("target/pinned")).resolve(fileName);
    List<String> actual = lines.sorted().toList();
    Files.write(actualFile, actual);
    List<String> expected = Files.readAllLines(expectedFile);
    if (!actual.equals(expected)) {
      fail(
          """
            The code differs from %1$s (- only in the list, + only in the code):
            %3$s%4$s
            If a name was changed or removed, restore it: stored data or other programs depend on it. To
            rename it in Java only, keep the old name with @JsonProperty, @JsonTypeName, @Schema,
            @Operation, @Tag or @Bean. If names were only added, review and accept them. List
          each new name in engine-state.txt in StoredFormat.CURRENT too:
              git diff --no-index --word-diff %1$s %2$s
              cp %2$s %1$s
          """
              .formatted(
                  expectedFile,
                  actualFile.toAbsolutePath(),
                  formatDifference("- ", expected, actual),
                  formatDifference("+ ", actual, expected)));
    }
  }

  private static String formatDifference(String prefix, List<String> lines, List<String> others) {
    List<String> remaining = new ArrayList<>(lines);
    others.forEach(remaining::remove);
    return remaining.stream().map(line -> prefix + line + "\n").collect(joining());
  }
}
