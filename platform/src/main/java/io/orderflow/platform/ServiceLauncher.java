package io.orderflow.platform;

import static java.util.Objects.requireNonNull;

import io.orderflow.platform.settings.UnknownPropertyValidator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ClassPathResource;

/** Starts a service. Several services may share one JVM and one class path. */
public final class ServiceLauncher {
  private ServiceLauncher() {}

  /**
   * Starts the service whose defaults are in {@code orderflow-<serviceName>.yaml}. A failure is
   * logged, and {@link StartupException#describeFailure} extracts the same message from the thrown
   * exception.
   *
   * @param configuration a class that imports {@link PlatformConfiguration}
   * @param serviceName {@code engine}, {@code latecomer} or {@code report}
   */
  public static ConfigurableApplicationContext startService(
      Class<?> configuration, String serviceName, String... args) {
    // Kafka Streams formats a number for each record. For any other locale, Java 17 looks up the
    // digit symbols on each call.
    Locale.setDefault(Locale.Category.FORMAT, Locale.US);
    var defaults = new HashMap<String, Object>();
    defaults.put("spring.application.name", "orderflow-" + serviceName);
    addDefaults("platform", defaults);
    addDefaults(serviceName, defaults);

    var application = new SpringApplication(configuration);
    application.setMainApplicationClass(configuration);
    application.setWebApplicationType(WebApplicationType.SERVLET);
    application.setDefaultProperties(defaults);
    application.addInitializers(new UnknownPropertyValidator(serviceName));
    return application.run(args);
  }

  private static void addDefaults(String name, Map<String, Object> defaults) {
    var file = new ClassPathResource("orderflow-" + name + ".yaml");
    try {
      for (PropertySource<?> document : new YamlPropertySourceLoader().load(name, file)) {
        for (String key : ((EnumerablePropertySource<?>) document).getPropertyNames()) {
          defaults.put(key, requireNonNull(document.getProperty(key)));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
