package io.orderflow.cli.workflow;

import io.orderflow.cli.terminal.CommandException;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.loader.ValidationResult;
import io.orderflow.engine.workflow.loader.WorkflowFileLoader;
import io.orderflow.engine.workflow.loader.WorkflowWarnings;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code orderflow validate}. */
@Command(name = "validate", description = "Checks workflow files. It needs no server.")
public final class ValidateCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Workflow files, or directories of them.")
  private List<Path> paths;

  @Override
  public void run() {
    ValidationResult validationResult = WorkflowFileLoader.validatePaths(paths);
    validationResult
        .definitions()
        .forEach(definition ->
            spec.commandLine()
                .getOut()
                .println(TerminalEscaper.escapeLine(definition.getName()) + " is valid."));
    for (Diagnostic warning :
        WorkflowWarnings.findWarnings(paths, validationResult.definitions())) {
      spec.commandLine().getErr().println(TerminalEscaper.escapeLine(warning.toString()));
    }
    requireNoErrors(validationResult.diagnostics(), "");
  }

  static void requireNoErrors(List<Diagnostic> errors, String messageSuffix) {
    int problemCount = errors.size();
    if (problemCount > 0) {
      throw new CommandException(
          errors.stream().map(diagnostic -> diagnostic + "\n").collect(Collectors.joining())
              + (problemCount == 1 ? "1 problem." : problemCount + " problems.")
              + messageSuffix);
    }
  }
}
