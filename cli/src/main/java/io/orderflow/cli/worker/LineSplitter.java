package io.orderflow.cli.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Decodes a UTF-8 stream into lines, which keep their line feeds. A line longer than {@link
 * #MAX_LINE_BYTES} is split between two characters, so the memory use is bounded.
 */
final class LineSplitter implements OutputPipe.Sink {
  static final int MAX_LINE_BYTES = 8192;

  private static final int MAX_CONTINUATION_BYTES = 3;

  private final Consumer<List<String>> consumer;
  private final ByteArrayOutputStream partialLine = new ByteArrayOutputStream();

  /** {@code consumer} receives the lines that one write has completed, at least one. */
  LineSplitter(Consumer<List<String>> consumer) {
    this.consumer = consumer;
  }

  @Override
  public void write(byte[] bytes, int length) {
    List<String> lines = new ArrayList<>();
    int startIndex = 0;
    int lineLength = partialLine.size();
    for (int index = 0; index < length; index++) {
      boolean isContinuation = (bytes[index] & 0xC0) == 0x80;
      if (lineLength >= MAX_LINE_BYTES + (isContinuation ? MAX_CONTINUATION_BYTES : 0)) {
        lines.add(completeLine(bytes, startIndex, index));
        startIndex = index;
        lineLength = 0;
      }
      lineLength++;
      if (bytes[index] == '\n') {
        lines.add(completeLine(bytes, startIndex, index + 1));
        startIndex = index + 1;
        lineLength = 0;
      }
    }
    partialLine.write(bytes, startIndex, length - startIndex);
    if (!lines.isEmpty()) {
      consumer.accept(lines);
    }
  }

  @Override
  public void finish() {
    if (partialLine.size() > 0) {
      consumer.accept(List.of(partialLine.toString(UTF_8)));
    }
  }

  private String completeLine(byte[] bytes, int startIndex, int endIndex) {
    partialLine.write(bytes, startIndex, endIndex - startIndex);
    String line = partialLine.toString(UTF_8);
    partialLine.reset();
    return line;
  }
}
