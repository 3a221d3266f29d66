package io.orderflow.cli.dev;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code orderflow dev}. */
@Command(
    name = "dev",
    description = {
      "Runs Kafka, PostgreSQL, a mail catcher and the three services, on loopback.",
      "By default the data is in .orderflow/dev, and the workflows are in ./live or, if there is none, in DATA/live. Ctrl-C stops it."
    })
public final class DevCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private DevOptionsMixin devOptionsMixin;

  @Override
  public Integer call() throws InterruptedException {
    DevOptions options = devOptionsMixin.toDevOptions(Path.of(".orderflow", "dev"));
    if (options.liveDirectory() == null && Files.isDirectory(Path.of("live"))) {
      options = options.withLiveDirectory(Path.of("live"));
    }
    PrintWriter out = spec.commandLine().getOut();
    out.println("Starting Kafka, PostgreSQL and the services...");
    try (DevStack stack = DevStack.start(options, out::println)) {
      out.println(stack.formatReadyMessage());
      stack.awaitClose();
    }
    return 0;
  }
}
