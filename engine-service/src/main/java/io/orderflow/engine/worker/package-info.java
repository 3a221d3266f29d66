/**
 * The built-in workers of the engine service. They consume their jobs from Kafka like any other
 * worker.
 */
@NullMarked
package io.orderflow.engine.worker;

import org.jspecify.annotations.NullMarked;
