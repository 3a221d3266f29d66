package io.orderflow.cli.order;

import io.orderflow.cli.terminal.CommandException;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.common.message.EventDecoder;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Reads a file of {@code order.add} events, in which {@code type} is optional. It reads from a
 * temporary copy, so that piped input can be validated completely before any event is sent.
 */
final class OrderFileReader implements AutoCloseable {
  private static final int MAX_EVENT_BYTES = 1_000_000;
  private static final int MAX_ERRORS = 20;
  private static final ObjectReader READER =
      Json.MAPPER
          .reader()
          .with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
          .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final String displayName;
  private final Path tempFile;
  private final @Nullable String defaultWorkflow;

  /**
   * A {@code file} of {@code -} is standard input. {@code defaultWorkflow} applies to events
   * without a workflow.
   */
  OrderFileReader(Path file, @Nullable String defaultWorkflow) {
    boolean isStandardInput = file.toString().equals("-");
    this.displayName = isStandardInput ? "standard input" : file.toString();
    this.defaultWorkflow = defaultWorkflow;
    try (InputStream in = isStandardInput ? System.in : Files.newInputStream(file)) {
      tempFile = Files.createTempFile("orderflow", ".jsonl");
      tempFile.toFile().deleteOnExit();
      try (var out = Files.newOutputStream(tempFile)) {
        in.transferTo(out);
      }
    } catch (IOException e) {
      throw CommandException.fromIoFailure("read " + displayName, e);
    }
  }

  /** Validates all events and returns their count. Throws if any is invalid or there are none. */
  long validateAndCount() {
    var count = new AtomicLong();
    forEachEvent((_, _) -> count.incrementAndGet());
    if (count.get() == 0) {
      throw new CommandException("There is no order in " + displayName + ".");
    }
    return count.get();
  }

  /**
   * Calls {@code action} with the location, such as {@code orders.jsonl:7}, and the value of each
   * valid event.
   */
  void forEachEvent(BiConsumer<String, OrderEvent> action) {
    List<String> errors = new ArrayList<>();
    try (JsonParser parser = READER.createParser(tempFile)) {
      while (errors.size() < MAX_ERRORS && parser.nextToken() != null) {
        if (parser.currentToken() == JsonToken.START_ARRAY
            || parser.currentToken() == JsonToken.END_ARRAY) {
          continue;
        }
        String location = displayName + ":" + parser.currentTokenLocation().getLineNr();
        switch (decodeEvent(READER.readTree(parser))) {
          case EventDecoder.Valid valid -> action.accept(location, valid.event());
          case EventDecoder.Invalid invalid ->
              errors.add(TerminalEscaper.escapeLine(location + ": " + invalid.reason().message()));
        }
      }
    } catch (JacksonException e) {
      String lineSuffix = e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr();
      errors.add(
          displayName + lineSuffix + ": This is not JSON in UTF-8: " + Json.describeParseError(e));
    }
    if (!errors.isEmpty()) {
      throw new CommandException(String.join("\n", errors) + "\nNo order was added.");
    }
  }

  @Override
  public void close() throws IOException {
    Files.delete(tempFile);
  }

  private EventDecoder.DecodeResult decodeEvent(JsonNode json) {
    if (json instanceof ObjectNode event) {
      event.putIfAbsent("type", StringNode.valueOf("order.add"));
      if (defaultWorkflow != null) {
        event.putIfAbsent("workflow", StringNode.valueOf(defaultWorkflow));
      }
      if (!"order.add".equals(event.get("type").stringValue(null))) {
        return createInvalidResult(
            RejectionCode.MALFORMED,
            "'type' must be order.add, but is " + Json.describeValue(event.get("type")) + ".");
      }
    }
    byte[] bytes = Json.serialize(json);
    return bytes.length > MAX_EVENT_BYTES
        ? createInvalidResult(
            RejectionCode.TOO_LARGE,
            "The event has " + bytes.length + " bytes, and the limit is " + MAX_EVENT_BYTES + ".")
        : EventOptions.DECODER.decode(bytes);
  }

  private static EventDecoder.Invalid createInvalidResult(RejectionCode code, String message) {
    return new EventDecoder.Invalid(code.withMessage(message), null, null);
  }
}
