package io.orderflow.system.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Extracts code examples from a page in {@code docs/}. */
public final class Markdown {
  private Markdown() {}

  /** Returns the lines of all code blocks in {@code language}. */
  public static List<String> readCodeLines(String page, String language) throws IOException {
    return Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```$")
        .matcher(Files.readString(Path.of("../../docs", page)))
        .results()
        .filter(block -> block.group(1).equals(language))
        .flatMap(block -> block.group(2).lines())
        .toList();
  }
}
