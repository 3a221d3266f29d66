package io.orderflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.cli.demo.DemoCommand;
import io.orderflow.cli.dev.DevCommand;
import io.orderflow.cli.order.GapsCommand;
import io.orderflow.cli.order.JobCommand;
import io.orderflow.cli.order.OrderCommand;
import io.orderflow.cli.order.TaskCommand;
import io.orderflow.cli.report.LatecomersCommand;
import io.orderflow.cli.report.ReportCommand;
import io.orderflow.cli.terminal.CommandException;
import io.orderflow.cli.terminal.Converters;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.cli.testing.TestCommand;
import io.orderflow.cli.worker.WorkerCommand;
import io.orderflow.cli.workflow.DeployCommand;
import io.orderflow.cli.workflow.RetireCommand;
import io.orderflow.cli.workflow.ValidateCommand;
import io.orderflow.platform.topic.TopicException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/**
 * The entry point. Exit codes: 0 for success, 1 for a rejection or failure, 2 for a usage error.
 */
@Command(
    name = "orderflow",
    description = "Runs orders through workflows, on Kafka.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Orderflow.VersionProvider.class,
    usageHelpWidth = 100,
    sortOptions = false,
    abbreviateSynopsis = true)
public final class Orderflow {
  private static final List<Class<?>> SUBCOMMANDS =
      List.of(
          DemoCommand.class,
          DevCommand.class,
          ValidateCommand.class,
          TestCommand.class,
          DeployCommand.class,
          RetireCommand.class,
          OrderCommand.class,
          JobCommand.class,
          GapsCommand.class,
          TaskCommand.class,
          WorkerCommand.class,
          LatecomersCommand.class,
          ReportCommand.class);
  private static final Set<String> LONG_RUNNING_COMMANDS = Set.of("dev", "demo", "worker");

  @Spec private CommandSpec spec;

  public static void main(String[] args) {
    if (args.length > 0 && LONG_RUNNING_COMMANDS.contains(args[0])) {
      System.setProperty("logback.configurationFile", "io/orderflow/cli/logback.xml");
    } else {
      disableLogging();
    }
    System.exit(
        runCommand(createWriter(FileDescriptor.out), createWriter(FileDescriptor.err), args));
  }

  /** Runs one command and returns its exit code. */
  public static int runCommand(PrintWriter out, PrintWriter err, String... args) {
    if (Stream.of(args).anyMatch(arg -> arg.contains("\uFFFD"))) {
      err.println("An argument is not valid text in this terminal's locale. Use a UTF-8 locale.");
      return CommandLine.ExitCode.USAGE;
    }
    int exitCode =
        createCommandLine(args.length == 0 ? "" : args[0])
            .setOut(out)
            .setErr(err)
            .setParameterExceptionHandler((usageError, _) -> handleUsageError(usageError))
            .setExecutionExceptionHandler((failure, _, _) -> handleFailure(failure, err))
            .execute(args);
    out.flush();
    err.flush();
    return exitCode;
  }

  /**
   * Disables SLF4J. Short commands print their own errors, and start faster without a logging
   * backend.
   */
  static void disableLogging() {
    System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
    System.setProperty("slf4j.internal.verbosity", "WARN");
  }

  /**
   * Creates the picocli parser. If {@code subcommandName} names a subcommand, registers only that
   * one, because scanning the options of the others is slow.
   */
  public static CommandLine createCommandLine(String subcommandName) {
    List<Class<?>> matchingCommands =
        SUBCOMMANDS.stream()
            .filter(
                subcommand -> subcommand.getAnnotation(Command.class).name().equals(subcommandName))
            .toList();
    var root = new CommandLine(new Orderflow());
    (matchingCommands.isEmpty() ? SUBCOMMANDS : matchingCommands).forEach(root::addSubcommand);
    return root.addSubcommand(new CommandLine.HelpCommand())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Converters::parseDuration)
        .registerConverter(Instant.class, Converters::parseInstant)
        .registerConverter(LocalDate.class, Converters::parseDate);
  }

  @Command(
      name = "completion",
      description = "Prints completion for bash and zsh: source <(orderflow completion)")
  void printCompletionScript() {
    spec.commandLine().getOut().println(AutoComplete.bash("orderflow", spec.commandLine()));
  }

  private static int handleUsageError(CommandLine.ParameterException usageError) {
    CommandLine command = usageError.getCommandLine();
    PrintWriter err = command.getErr();
    String message = String.valueOf(usageError.getMessage());
    if (message.startsWith("Missing required subcommand")) {
      command.usage(err);
    } else {
      err.println(TerminalEscaper.escapeLines(message));
      CommandLine.UnmatchedArgumentException.printSuggestions(usageError, err);
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return CommandLine.ExitCode.USAGE;
  }

  private static int handleFailure(Exception failure, PrintWriter err) throws Exception {
    err.println(
        TerminalEscaper.escapeLines(
            switch (failure) {
              case CommandException _, TopicException _ -> String.valueOf(failure.getMessage());
              case KafkaException _ -> "Kafka: " + CommandException.getRootCauseMessage(failure);
              default -> throw failure;
            }));
    return CommandLine.ExitCode.SOFTWARE;
  }

  private static PrintWriter createWriter(FileDescriptor descriptor) {
    return new PrintWriter(new FileOutputStream(descriptor), true, UTF_8);
  }

  static final class VersionProvider implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Orderflow.class.getPackage().getImplementationVersion();
      return new String[] {"orderflow " + requireNonNullElse(version, "(not packaged)")};
    }
  }
}
