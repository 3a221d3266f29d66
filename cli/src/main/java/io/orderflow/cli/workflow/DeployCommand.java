package io.orderflow.cli.workflow;

import io.orderflow.cli.client.ConnectionOptions;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.engine.workflow.loader.ValidationResult;
import io.orderflow.engine.workflow.loader.WorkflowFileLoader;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code orderflow deploy}. */
@Command(
    name = "deploy",
    description = "Publishes the workflows of a directory, or none if one has a problem.")
public final class DeployCommand implements Runnable {
  private static final int DEFAULT_PARTITIONS = 4;
  private static final String NOTHING_DEPLOYED = " Nothing was deployed.";

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "DIR",
      description = "DIR/shop/checkout.workflow.yaml becomes shop/checkout.")
  private Path directory;

  @Mixin private ConnectionOptions connectionOptions;

  @Override
  public void run() {
    ValidationResult validationResult = WorkflowFileLoader.loadDirectory(directory);
    ValidateCommand.requireNoErrors(validationResult.diagnostics(), NOTHING_DEPLOYED);
    KafkaClientConfig kafkaConfig = connectionOptions.createKafkaConfig();
    try (var deploymentClient = new DeploymentClient(kafkaConfig)) {
      Optional<Integer> existingPartitionCount =
          deploymentClient.findPartitionCount(kafkaConfig.topics().getOrderEventsTopic());
      ValidateCommand.requireNoErrors(
          deploymentClient.findUpgradeErrors(validationResult.definitions()), NOTHING_DEPLOYED);
      deploymentClient
          .createDeployer(existingPartitionCount.orElse(DEFAULT_PARTITIONS))
          .publishDefinitions(validationResult.definitions());
      PrintWriter out = spec.commandLine().getOut();
      validationResult
          .definitions()
          .forEach(definition ->
              out.println(
                  "Deployed "
                      + TerminalEscaper.escapeLine(definition.getName())
                      + ", version "
                      + definition.getVersion()
                      + "."));
      if (existingPartitionCount.isEmpty()) {
        out.println(
            "No engine has run with the topic prefix '" + kafkaConfig.topics().prefix() + "' yet.");
      }
    }
  }
}
