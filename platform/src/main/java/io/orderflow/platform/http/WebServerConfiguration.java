package io.orderflow.platform.http;

import java.time.Duration;
import org.apache.catalina.core.StandardHost;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextType;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Installs the valves in a service's Tomcat, and in the one on {@code management.server.port}. */
@ManagementContextConfiguration(value = ManagementContextType.CHILD, proxyBeanMethods = false)
public class WebServerConfiguration {
  @Bean
  WebServerFactoryCustomizer<TomcatServletWebServerFactory> valveCustomizer(
      Environment environment) {
    Duration timeout =
        Binder.get(environment).bind("server.tomcat.connection-timeout", Duration.class).get();
    return factory -> {
      factory.addContextValves(new RequestBodyValve(timeout));
      factory.addContextCustomizers(context ->
          ((StandardHost) context.getParent())
              .setErrorReportValveClass(ProblemReportValve.class.getName()));
    };
  }
}
