package io.orderflow.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.cli.Orderflow;
import io.orderflow.common.message.EventDecoder;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.TransitionType;
import io.orderflow.system.support.AsyncApiSchema;
import io.orderflow.system.support.Markdown;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class DocsTest {
  @Test
  void exampleMessagesMatchSchemasAndEventsDecode() throws IOException {
    List<String> examples = Markdown.readCodeLines("messages.md", "json");
    examples.forEach(json -> AsyncApiSchema.assertMatchesSchema(Json.MAPPER.readTree(json)));

    assertThat(examples)
        .filteredOn(json -> !json.contains("\"runId\"") && !json.contains("\"source\""))
        .isNotEmpty()
        .allMatch(
            json -> new EventDecoder().decode(json.getBytes(UTF_8)) instanceof EventDecoder.Valid);
  }

  @Test
  void everyRejectionCodeAndTransitionIsDocumented() throws IOException {
    List<String> names =
        Stream.concat(
                Stream.of(RejectionCode.values()).map(RejectionCode::getWireName),
                Stream.of(TransitionType.values()).map(TransitionType::getWireName))
            .toList();
    assertThat(Files.readString(Path.of("../../docs/messages.md"))).contains(names);
    assertThat(Files.readString(Path.of("../../docs/asyncapi.yaml"))).contains(names);
  }

  @Test
  void exampleCommandsParse() throws IOException {
    Pattern argumentPattern = Pattern.compile("'([^']*)'|\\S+");
    assertThat(Markdown.readCodeLines("command.md", ""))
        .isNotEmpty()
        .allSatisfy(line -> {
          String[] args =
              argumentPattern
                  .matcher(line)
                  .results()
                  .skip(1)
                  .map(match -> requireNonNullElse(match.group(1), match.group()))
                  .toArray(String[]::new);
          CommandLine.ParseResult parsed = Orderflow.createCommandLine(args[0]).parseArgs(args);
          assertThat(parsed.hasSubcommand()).isTrue();
        });
  }
}
