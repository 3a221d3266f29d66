package io.orderflow.platform.settings;

import static io.orderflow.platform.settings.PropertyNames.canonicalize;

import io.orderflow.common.text.SpellingSuggester;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Aborts startup if an {@code orderflow.*} property is set but has not been read by the time all
 * beans exist. The sections of other services are ignored, so that one file can configure all
 * three.
 */
public final class UnknownPropertyValidator
    implements ApplicationContextInitializer<GenericApplicationContext> {
  private static final String PROPERTY_PREFIX = "orderflow.";
  private static final int MAX_EDIT_DISTANCE = 2;
  private static final Map<String, String> SERVICE_BY_SECTION =
      Map.of(
          "engine", "engine",
          "datasources", "engine",
          "records", "engine",
          "mail", "engine",
          "latecomer", "latecomer",
          "report", "report");

  private final String serviceName;

  /** The requested property names, keyed by {@link PropertyNames#canonicalize}. */
  private final Map<String, String> requestedNames = new ConcurrentHashMap<>();

  public UnknownPropertyValidator(String serviceName) {
    this.serviceName = serviceName;
  }

  @Override
  public void initialize(GenericApplicationContext context) {
    ConfigurableEnvironment environment = context.getEnvironment();
    environment.getPropertySources().addFirst(new RecordingPropertySource());
    SmartInitializingSingleton validator = () -> rejectUnknownProperties(environment);
    context.registerBean("unknownSettings", SmartInitializingSingleton.class, () -> validator);
  }

  private void rejectUnknownProperties(ConfigurableEnvironment environment) {
    var errors = new TreeSet<String>();
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource<?> enumerableSource) {
        boolean isEnvironmentVariable = source instanceof SystemEnvironmentPropertySource;
        for (String rawName : enumerableSource.getPropertyNames()) {
          String name =
              isEnvironmentVariable ? rawName.toLowerCase(Locale.ROOT).replace('_', '.') : rawName;
          if (isOwnedByService(name) && !isKnown(name)) {
            Optional<String> suggestion = findClosestName(name);
            // Scripts and Kubernetes also set environment variables with this prefix, so report
            // only likely typos.
            if (!isEnvironmentVariable || suggestion.isPresent()) {
              errors.add(
                  "There is no setting %s.%s"
                      .formatted(
                          rawName,
                          suggestion
                              .map(suggestedName -> " Did you mean " + suggestedName + "?")
                              .orElse("")));
            }
          }
        }
      }
    }
    if (!errors.isEmpty()) {
      throw new StartupException(String.join("\n", errors));
    }
  }

  private boolean isOwnedByService(String name) {
    if (!name.startsWith(PROPERTY_PREFIX)) {
      return false;
    }
    String section = name.substring(PROPERTY_PREFIX.length()).replaceFirst("[.\\[].*", "");
    return SERVICE_BY_SECTION.getOrDefault(section, serviceName).equals(serviceName);
  }

  /**
   * Returns whether {@code name}, or the list that contains it, was requested. Spring requests a
   * list by its name, and then its elements from one source only.
   */
  private boolean isKnown(String name) {
    return requestedNames.containsKey(canonicalize(name))
        || requestedNames.containsKey(
            canonicalize(name.replaceFirst("(\\[\\d+]|\\.\\d+(\\.|$)).*", "")));
  }

  private Optional<String> findClosestName(String name) {
    return SpellingSuggester.findClosestMatch(
            canonicalize(name), requestedNames.keySet(), MAX_EDIT_DISTANCE)
        .map(requestedNames::get);
  }

  /**
   * Highest-priority {@code PropertySource}. Records each requested {@code orderflow.*} name and
   * returns null.
   */
  private final class RecordingPropertySource extends PropertySource<Object> {
    RecordingPropertySource() {
      super("settings that were read");
    }

    @Override
    public @Nullable Object getProperty(String name) {
      if (name.startsWith(PROPERTY_PREFIX)) {
        requestedNames.put(canonicalize(name), name);
      }
      return null;
    }
  }
}
