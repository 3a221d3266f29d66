package io.orderflow.system.console;

import io.orderflow.cli.dev.DevOptions;
import io.orderflow.cli.dev.DevStack;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the API and the console with authentication enabled. A dev stack reconfigures its JVM's
 * logging, so this one runs in a separate JVM from the system tests.
 */
class ConsoleIT {
  private static DevStack stack;

  @BeforeAll
  static void startStack(@TempDir Path dataDirectory) throws Exception {
    Path fixtures = Path.of(ConsoleIT.class.getResource("/console").toURI());
    stack =
        DevStack.start(
            DevOptions.of(dataDirectory)
                .withLiveDirectory(fixtures.resolve("live"))
                .withBaseConfig(fixtures.resolve("settings.yaml")),
            System.out::println);
  }

  @AfterAll
  static void stopStack() {
    stack.close();
  }

  @Nested
  class Api extends ApiScenarios {
    Api() {
      super(stack.getUrl());
    }
  }

  @Nested
  class InChromium extends BrowserScenarios {
    InChromium() {
      super(stack.getUrl(), stack.createKafkaConfig());
    }
  }
}
