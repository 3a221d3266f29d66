package io.orderflow.cli.worker;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.cli.client.ConnectionOptions;
import io.orderflow.cli.terminal.CommandException;
import io.orderflow.client.JobWorker;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.message.Strings;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code orderflow worker}. */
@Command(
    name = "worker",
    customSynopsis = "orderflow worker --job NAME [OPTIONS] -- COMMAND...",
    description = {
      "Runs a program for each job request.",
      "The program reads the request on standard input, and may print result variables as one JSON object. Other output is the attempt's log. Any exit code but 0 fails the attempt, with the end of standard error as the message."
    })
public final class WorkerCommand implements Runnable {
  private static final int MAX_CONCURRENCY = 1000;

  /** From SIGTERM to SIGKILL. It ends before another worker takes over a killed worker's jobs. */
  private static final Duration KILL_TIMEOUT = Duration.ofSeconds(4);

  @Spec private CommandSpec spec;

  @Option(
      names = {"--job", "--queue"},
      required = true,
      paramLabel = "NAME",
      description = "The job, or the queue that its step names.")
  private String queue;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "How many run at once (default 1).")
  private int concurrency = 1;

  @Option(
      names = "--grace",
      paramLabel = "DURATION",
      description =
          "How long running jobs may take to end when the worker is stopped (default 10s).")
  private Duration gracePeriod = Duration.ofSeconds(10);

  @Mixin private ConnectionOptions connectionOptions;

  @Parameters(
      paramLabel = "COMMAND",
      arity = "1..*",
      description = "The program and its arguments. No shell is involved.")
  private List<String> command;

  @Override
  public void run() {
    validateOptions();
    KafkaClientConfig kafkaConfig = connectionOptions.createKafkaConfig();
    String topic = kafkaConfig.topics().getJobsTopic(queue);
    PrintWriter out = spec.commandLine().getOut();
    // This also surfaces an authentication failure, which the worker would keep retrying.
    try (var consumer = kafkaConfig.createConsumer(Map.of())) {
      boolean topicExists = !consumer.partitionsFor(topic, Duration.ofSeconds(15)).isEmpty();
      out.println(
          topicExists
              ? "Taking jobs from " + topic + "."
              : "Waiting for " + topic + ": no deployed workflow has that job yet.");
    }
    // The tracker is never closed: its watchdog acts when this process exits.
    var handler = new ProcessJobHandler(command, createTracker(), KILL_TIMEOUT, out);
    JobWorker worker =
        JobWorker.builder(kafkaConfig, queue).setConcurrency(concurrency).start(handler);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              handler.markStopping();
              worker.stop(gracePeriod);
            }));
    throw handler.awaitFatalError();
  }

  private static ProcessTracker createTracker() {
    try {
      return ProcessTracker.create(KILL_TIMEOUT);
    } catch (IOException e) {
      throw new CommandException(
          "The worker needs setsid and prlimit from util-linux: " + e.getMessage(), e);
    }
  }

  private void validateOptions() {
    if (concurrency < 1 || concurrency > MAX_CONCURRENCY) {
      throw new ParameterException(
          spec.commandLine(), "--concurrency must be 1 to " + MAX_CONCURRENCY + ".");
    }
    if (!queue.matches("[A-Za-z0-9._-]+")) {
      throw new ParameterException(
          spec.commandLine(),
          "A queue's name has only letters, digits, '.', '_' and '-', unlike "
              + Strings.quote(queue)
              + ".");
    }
    String program = command.getFirst();
    Stream<Path> candidates =
        program.contains("/")
            ? Stream.of(Path.of(program))
            : Stream.of(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
                .map(path -> Path.of(path, program));
    if (candidates.noneMatch(path -> Files.isRegularFile(path) && Files.isExecutable(path))) {
      throw new CommandException("There is no executable program " + Strings.quote(program) + ".");
    }
  }
}
