package io.orderflow.cli.dev;

import io.orderflow.cli.terminal.CommandException;
import io.orderflow.platform.settings.PropertyNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.FileSystemResource;

/**
 * The settings from {@code --config} and {@code --set}. They override the defaults of {@code dev},
 * but not the settings that connect its components.
 */
final class UserSettings {
  private final Map<String, String> values = new LinkedHashMap<>();

  UserSettings(DevOptions options) {
    options.configFiles().forEach(this::loadConfigFile);
    values.putAll(options.settings());
  }

  /** Returns the settings whose names start with {@code prefix}, with the prefix removed. */
  Map<String, String> getSettingsWithPrefix(String prefix) {
    return values.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(prefix))
        .collect(
            Collectors.toMap(
                entry -> entry.getKey().substring(prefix.length()), Map.Entry::getValue));
  }

  boolean hasSetting(String name) {
    return values.containsKey(name);
  }

  /**
   * Builds a service's command line from {@code defaults}, the user's settings and {@code
   * overrides}, in ascending precedence.
   */
  String[] buildArguments(Map<String, String> defaults, Map<String, String> overrides) {
    Map<String, String> merged = new LinkedHashMap<>(defaults);
    merged.putAll(values);
    // Spring treats state-dir and stateDir as the same name.
    Set<String> overriddenNames =
        overrides.keySet().stream().map(PropertyNames::canonicalize).collect(Collectors.toSet());
    merged.keySet().removeIf(name -> overriddenNames.contains(PropertyNames.canonicalize(name)));
    merged.putAll(overrides);
    return merged.entrySet().stream()
        .map(entry -> "--" + entry.getKey() + "=" + entry.getValue())
        .toArray(String[]::new);
  }

  private void loadConfigFile(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new CommandException("Cannot read " + file + ": there is no such file.");
    }
    try {
      for (PropertySource<?> document :
          new YamlPropertySourceLoader().load("config", new FileSystemResource(file))) {
        for (String name : ((EnumerablePropertySource<?>) document).getPropertyNames()) {
          values.put(name, String.valueOf(document.getProperty(name)));
        }
      }
    } catch (IOException | RuntimeException e) {
      throw new CommandException("Cannot read " + file + " as YAML: " + e.getMessage(), e);
    }
    if (hasSetting("document")) {
      throw new CommandException(file + " must be YAML with 'name: value' lines.");
    }
  }
}
