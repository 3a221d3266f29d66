package io.orderflow.benchmarks;

import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point of {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    subcommands = {
      OrderWorkload.class,
      RatesWorkload.class,
      GroupWorkload.class,
      ForEachWorkload.class,
      BacklogWorkload.class,
      LatecomersWorkload.class,
      ReportsWorkload.class,
      CommandsWorkload.class,
      ScalingWorkload.class
    })
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmarks()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }
}
