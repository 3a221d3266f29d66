package io.orderflow.engine.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class FailureCodeDocsTest {
  /** Matches a literal first argument, as in {@code Failure.of("timeout", …)}. */
  private static final Pattern CODE_LITERAL =
      Pattern.compile("Fail(?:ure|edException)(?:\\.\\w+)?\\(\\s*\"([a-z]+(?:-[a-z]+)*)\",");

  @Test
  void everyFailureCodeLiteralInTheEngineIsDocumented() throws IOException {
    // These two are built from the outcome of the child order.
    Set<String> codes = new TreeSet<>(List.of("child-cancelled", "child-deleted"));
    for (String module : List.of(".", "../engine-service")) {
      try (var paths = Files.walk(Path.of(module, "src/main/java"))) {
        for (Path source : paths.filter(Files::isRegularFile).toList()) {
          CODE_LITERAL
              .matcher(Files.readString(source))
              .results()
              .forEach(it -> codes.add(it.group(1)));
        }
      }
    }
    var docs = new StringBuilder();
    for (String page : List.of("workflows.md", "sql-and-mail.md", "wftk.md")) {
      docs.append(Files.readString(Path.of("../docs", page)));
    }

    assertThat(codes).contains("timeout", "order-id-in-use", "unknown-datasource");
    assertThat(codes).filteredOn(code -> docs.indexOf("`" + code + "`") < 0).isEmpty();
  }
}
