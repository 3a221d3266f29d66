package io.orderflow.testkit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each test a new {@link WorkflowTestEngine} as a parameter of its constructor or methods. If
 * the test fails, the steps that ran are added to the failure as a suppressed exception.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(OrderflowExtension.class)
public @interface OrderflowTest {
  /** The directories of workflows to deploy, relative to the working directory. */
  String[] value() default {};

  /** The time at which the clock starts, in ISO-8601 with an offset. */
  String start() default "";
}
