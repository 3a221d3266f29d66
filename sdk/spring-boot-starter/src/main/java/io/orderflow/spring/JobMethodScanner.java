package io.orderflow.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;

/** Finds the {@link JobWorker} methods of an application's beans. */
final class JobMethodScanner {
  private JobMethodScanner() {}

  static List<JobMethod> findJobMethods(ConfigurableListableBeanFactory beanFactory) {
    List<JobMethod> methods = new ArrayList<>();
    for (String beanName : beanFactory.getBeanNamesForType(Object.class)) {
      Class<?> type = AutoProxyUtils.determineTargetClass(beanFactory, beanName);
      if (type == null
          || ScopedProxyUtils.isScopedTarget(beanName)
          || !AnnotationUtils.isCandidateClass(type, JobWorker.class)) {
        continue;
      }
      MethodIntrospector.MetadataLookup<JobWorker> lookup =
          method -> AnnotatedElementUtils.findMergedAnnotation(method, JobWorker.class);
      MethodIntrospector.selectMethods(type, lookup)
          .forEach((method, annotation) -> {
            String job = resolvePlaceholders(beanFactory, annotation.value());
            String queue = resolvePlaceholders(beanFactory, annotation.queue());
            methods.add(
                new JobMethod(
                    beanFactory.getBean(beanName),
                    method,
                    job,
                    queue.isEmpty() ? job : queue,
                    annotation.concurrency()));
          });
    }
    return methods;
  }

  private static String resolvePlaceholders(
      ConfigurableListableBeanFactory beanFactory, String text) {
    return requireNonNullElse(beanFactory.resolveEmbeddedValue(text), "");
  }
}
