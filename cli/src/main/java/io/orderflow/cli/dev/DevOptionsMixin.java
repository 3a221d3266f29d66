package io.orderflow.cli.dev;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of the commands that run a {@link DevStack}. */
public final class DevOptionsMixin {
  private static final int MAX_PORT = 65_535;

  @Spec private CommandSpec spec;

  @Option(names = "--live", paramLabel = "DIR", description = "The workflows, watched for changes.")
  private @Nullable Path liveDirectory;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where topics, tables, state, mail and logs are kept.")
  private @Nullable Path dataDirectory;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Spring YAML with settings for all services.")
  private List<Path> configFiles = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "One setting, like orderflow.partitions=8.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--broker",
      paramLabel = "NAME=VALUE",
      description = "A broker property, like log.flush.interval.messages=1.")
  private Map<String, String> brokerProperties = new LinkedHashMap<>();

  @Option(
      names = "--kafka-port",
      paramLabel = "PORT",
      description = "Default 9092; 0 takes a free one.")
  private int kafkaPort = 9092;

  @Option(names = "--pg-port", paramLabel = "PORT", description = "Default 5433.")
  private int postgresPort = 5433;

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      description = "Of the console and the API. Default 8080.")
  private int httpPort = 8080;

  /**
   * Validates the ports and builds the options. {@code defaultDataDirectory} applies unless {@code
   * --data} was given.
   */
  public DevOptions toDevOptions(Path defaultDataDirectory) {
    List<Integer> ports =
        Stream.of(kafkaPort, postgresPort, httpPort).filter(port -> port != 0).toList();
    if (ports.stream().anyMatch(port -> port < 0 || port > MAX_PORT)
        || Set.copyOf(ports).size() < ports.size()) {
      throw new ParameterException(
          spec.commandLine(),
          "The three ports must differ, and lie between 0 and " + MAX_PORT + ".");
    }
    return new DevOptions(
        requireNonNullElse(dataDirectory, defaultDataDirectory),
        liveDirectory,
        configFiles,
        settings,
        brokerProperties,
        kafkaPort,
        postgresPort,
        httpPort);
  }
}
