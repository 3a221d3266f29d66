package io.orderflow.report.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.platform.security.PathAccessRules;
import io.orderflow.platform.settings.OrderflowSettings;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.CacheControl;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.thymeleaf.spring6.SpringTemplateEngine;
import org.thymeleaf.spring6.view.ThymeleafViewResolver;
import org.thymeleaf.templateresolver.ClassLoaderTemplateResolver;

/** Configures the console's templates and static assets, and the paths that need no role. */
@Configuration(proxyBeanMethods = false)
class ConsoleConfiguration implements WebMvcConfigurer {
  @Bean
  PathAccessRules consoleAccessRules() {
    return new PathAccessRules(List.of("/assets/**"), List.of("/", "/tasks", "/task", "/task/*"));
  }

  @Bean
  DisplayFormatter displayFormatter(OrderflowSettings settings) {
    return new DisplayFormatter(Clock.system(settings.planDay().zone()));
  }

  /**
   * Exposes {@link DisplayFormatter} to every template as {@code formatter}, and {@link
   * RequestViewHelper} as {@code view}.
   */
  @Bean
  ThymeleafViewResolver consoleViewResolver(DisplayFormatter formatter) {
    var templateResolver = new ClassLoaderTemplateResolver(getClass().getClassLoader());
    templateResolver.setPrefix("console/pages/");
    templateResolver.setSuffix(".html");
    templateResolver.setCharacterEncoding(UTF_8.name());
    var templateEngine = new SpringTemplateEngine();
    templateEngine.setTemplateResolver(templateResolver);
    var viewResolver = new ThymeleafViewResolver();
    viewResolver.setTemplateEngine(templateEngine);
    viewResolver.setCharacterEncoding(UTF_8.name());
    viewResolver.setStaticVariables(
        Map.of("formatter", formatter, "view", new RequestViewHelper()));
    viewResolver.setProducePartialOutputWhileProcessing(false);
    // Leaves the "error" view to the servlet container.
    viewResolver.setExcludedViewNames(new String[] {"error"});
    return viewResolver;
  }

  @Override
  public void addResourceHandlers(ResourceHandlerRegistry registry) {
    registry
        .addResourceHandler("/assets/**")
        .addResourceLocations("classpath:/console/assets/")
        .setCacheControl(CacheControl.noCache());
  }
}
