package io.orderflow.testkit;

import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.platform.commons.support.AnnotationSupport;

/** The JUnit extension that {@link OrderflowTest} registers. */
final class OrderflowExtension implements ParameterResolver, TestExecutionExceptionHandler {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(OrderflowExtension.class);

  /** Carries the steps that ran into the test report. */
  private static final class WorkflowTrace extends RuntimeException {
    private static final long serialVersionUID = 1;

    WorkflowTrace(String trace) {
      super(trace, null, false, false);
    }
  }

  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == WorkflowTestEngine.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return context
        .getStore(NAMESPACE)
        .computeIfAbsent(context.getUniqueId(), _ -> createEngine(context));
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    if (context.getStore(NAMESPACE).get(context.getUniqueId())
        instanceof WorkflowTestEngine engine) {
      failure.addSuppressed(new WorkflowTrace(engine.formatTrace()));
    }
    throw failure;
  }

  private static WorkflowTestEngine createEngine(ExtensionContext context) {
    OrderflowTest settings = findSettings(context);
    var engine =
        new WorkflowTestEngine(
            settings.start().isEmpty()
                ? WorkflowTestEngine.DEFAULT_START_TIME
                : Instant.parse(settings.start()));
    Stream.of(settings.value()).map(Path::of).forEach(engine::deployDirectory);
    return engine;
  }

  /** Returns the annotation of the test method, or else of the nearest enclosing class. */
  private static OrderflowTest findSettings(ExtensionContext context) {
    return AnnotationSupport.findAnnotation(context.getElement(), OrderflowTest.class)
        .orElseGet(() -> findSettings(context.getParent().orElseThrow()));
  }
}
