/** The workloads of docs/performance.md. Each verifies its own counts and fails on a mismatch. */
@NullMarked
package io.orderflow.benchmarks;

import org.jspecify.annotations.NullMarked;
