package io.orderflow.cli.dev;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options of a {@link DevStack}. A port of 0 selects any free port.
 *
 * @param liveDirectory the directory of workflows; null for {@code live} under {@code
 *     dataDirectory}
 * @param configFiles Spring YAML files for all services; later files take precedence
 * @param settings Spring settings for all services, which take precedence over the files
 */
public record DevOptions(
    Path dataDirectory,
    @Nullable Path liveDirectory,
    List<Path> configFiles,
    Map<String, String> settings,
    Map<String, String> brokerProperties,
    int kafkaPort,
    int postgresPort,
    int httpPort) {

  /** Returns options with free ports and default settings. */
  public static DevOptions of(Path dataDirectory) {
    return new DevOptions(dataDirectory, null, List.of(), Map.of(), Map.of(), 0, 0, 0);
  }

  public DevOptions withLiveDirectory(Path directory) {
    return new DevOptions(
        dataDirectory,
        directory,
        configFiles,
        settings,
        brokerProperties,
        kafkaPort,
        postgresPort,
        httpPort);
  }

  /** Adds {@code file} with a lower precedence than the existing files. */
  public DevOptions withBaseConfig(Path file) {
    List<Path> files = Stream.concat(Stream.of(file), configFiles.stream()).toList();
    return new DevOptions(
        dataDirectory,
        liveDirectory,
        files,
        settings,
        brokerProperties,
        kafkaPort,
        postgresPort,
        httpPort);
  }

  public DevOptions withSettings(Map<String, String> newSettings) {
    return new DevOptions(
        dataDirectory,
        liveDirectory,
        configFiles,
        newSettings,
        brokerProperties,
        kafkaPort,
        postgresPort,
        httpPort);
  }
}
