/**
 * Spring Boot support: {@code @JobWorker} methods and an {@code OrderflowClient} bean, configured
 * by {@code spring.kafka.*} and {@code orderflow.*}.
 */
@NullMarked
package io.orderflow.spring;

import org.jspecify.annotations.NullMarked;
