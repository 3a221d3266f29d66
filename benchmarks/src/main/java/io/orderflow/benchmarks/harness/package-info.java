/**
 * The building blocks of workloads: installations, a load generator, a worker and latency
 * recorders.
 */
@NullMarked
package io.orderflow.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
