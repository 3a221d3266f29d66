package io.orderflow.engine;

import io.orderflow.engine.deployment.DeploymentConfiguration;
import io.orderflow.engine.streams.StreamsConfiguration;
import io.orderflow.engine.worker.WorkerConfiguration;
import io.orderflow.platform.PlatformConfiguration;
import io.orderflow.platform.ServiceLauncher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Starts the engine. */
@Configuration(proxyBeanMethods = false)
@Import({
  PlatformConfiguration.class,
  DeploymentConfiguration.class,
  WorkerConfiguration.class,
  StreamsConfiguration.class
})
public final class EngineService {
  private EngineService() {}

  public static void main(String[] args) {
    start(args);
  }

  public static ConfigurableApplicationContext start(String... args) {
    return ServiceLauncher.startService(EngineService.class, "engine", args);
  }
}
