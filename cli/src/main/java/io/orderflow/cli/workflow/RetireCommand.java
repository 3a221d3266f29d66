package io.orderflow.cli.workflow;

import io.orderflow.cli.client.ConnectionOptions;
import io.orderflow.cli.terminal.CommandException;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.common.message.Strings;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code orderflow retire}. */
@Command(
    name = "retire",
    description = "Refuses new orders of a workflow and ends its schedules. Running orders go on.")
public final class RetireCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "WORKFLOW", arity = "1..*", description = "Names like shop/checkout.")
  private List<String> workflowNames;

  @Mixin private ConnectionOptions connectionOptions;

  @Override
  public void run() {
    try (var deploymentClient = new DeploymentClient(connectionOptions.createKafkaConfig())) {
      Set<String> deployedNames = deploymentClient.fetchDeployedVersions().keySet();
      for (String name : workflowNames) {
        if (!deployedNames.contains(name)) {
          throw new CommandException(
              "No workflow " + Strings.quote(name) + " is deployed. Nothing was retired.");
        }
      }
      deploymentClient.createDeployer(1).retireWorkflows(workflowNames);
    }
    workflowNames.forEach(name ->
        spec.commandLine().getOut().println("Retired " + TerminalEscaper.escapeLine(name) + "."));
  }
}
