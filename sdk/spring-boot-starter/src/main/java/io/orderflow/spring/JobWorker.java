package io.orderflow.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method of a bean the handler of a job.
 *
 * <p>The method takes, in any order, at most one input parameter, a {@code JobContext} and a {@code
 * JobRequest}. The input is the step's {@code input}, or else the order's variables. The method
 * returns the result variables as a record or a map, or nothing. See {@link
 * io.orderflow.client.JobHandler} for failures and cancellation.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface JobWorker {
  /** The job's name. It may contain property placeholders. */
  String value();

  /** The step's {@code queue}. The default is the job's name. */
  String queue() default "";

  /**
   * How many jobs of the queue run at once. The default, 0, takes {@code
   * orderflow.worker.concurrency}.
   */
  int concurrency() default 0;
}
