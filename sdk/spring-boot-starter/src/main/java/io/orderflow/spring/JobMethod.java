package io.orderflow.spring;

import io.orderflow.client.JobContext;
import io.orderflow.client.JobHandler;
import io.orderflow.common.message.JobRequest;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeanUtils;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/** A method annotated with {@link JobWorker}, as a {@link JobHandler}. */
final class JobMethod implements JobHandler {
  /** Types that convert to no JSON object, or that return before the job has ended. */
  private static final List<Class<?>> INVALID_RETURN_TYPES =
      List.of(Collection.class, Optional.class, Future.class, CompletionStage.class);

  final String job;
  final String queue;
  final int concurrency;

  private final Object bean;
  private final Method invocableMethod;
  private final List<Type> parameterTypes;
  private final String displayName;

  /**
   * Creates the handler.
   *
   * @throws IllegalStateException if {@code method} cannot handle a job
   */
  JobMethod(Object bean, Method method, String job, String queue, int concurrency) {
    this.bean = bean;
    this.job = job;
    this.queue = queue;
    this.concurrency = concurrency;
    this.displayName = method.getDeclaringClass().getSimpleName() + "." + method.getName();
    this.parameterTypes =
        Stream.of(method.getGenericParameterTypes())
            .map(type -> GenericTypeResolver.resolveType(type, AopUtils.getTargetClass(bean)))
            .toList();
    validateMethod(method);
    // Invoking through the bean's proxy applies advice such as @Transactional.
    this.invocableMethod = AopUtils.selectInvocableMethod(method, bean.getClass());
    ReflectionUtils.makeAccessible(invocableMethod);
  }

  @Override
  public @Nullable Object handleJob(JobContext context) throws Exception {
    Object[] arguments =
        parameterTypes.stream().map(type -> resolveArgument(context, type)).toArray();
    try {
      return invocableMethod.invoke(bean, arguments);
    } catch (InvocationTargetException e) {
      ReflectionUtils.rethrowException(e.getTargetException());
      throw e;
    }
  }

  @Override
  public String toString() {
    return displayName;
  }

  private static Object resolveArgument(JobContext context, Type type) {
    if (type.equals(JobContext.class)) {
      return context;
    }
    return type.equals(JobRequest.class) ? context.getRequest() : context.getInput(type);
  }

  private void validateMethod(Method method) {
    long inputCount =
        parameterTypes.stream()
            .filter(type -> !type.equals(JobContext.class) && !type.equals(JobRequest.class))
            .count();
    Class<?> returnType = method.getReturnType();
    if (job.isBlank()) {
      throw createException("must name its job");
    }
    if (concurrency < 0) {
      throw createException("must have a positive concurrency, but has " + concurrency);
    }
    if (inputCount > 1) {
      throw createException("must take its input as one record, but has " + inputCount + " inputs");
    }
    if (returnType.isArray()
        || BeanUtils.isSimpleValueType(returnType)
        || INVALID_RETURN_TYPES.stream().anyMatch(type -> type.isAssignableFrom(returnType))) {
      throw createException(
          "must return a record, a map or void, but returns " + returnType.getSimpleName());
    }
    if (AnnotatedElementUtils.hasAnnotation(method, Async.class)) {
      throw createException("must not be @Async, because its return completes the job");
    }
  }

  private IllegalStateException createException(String requirement) {
    return new IllegalStateException(
        "The @JobWorker method %s %s.".formatted(displayName, requirement));
  }
}
