/**
 * The latecomer service. {@code rule} defines when a run is late, {@code detector} applies the rule
 * to the runs of one partition, {@code streams} connects the detector to Kafka, and {@code check}
 * aggregates the results of all partitions.
 */
@NullMarked
package io.orderflow.latecomer;

import org.jspecify.annotations.NullMarked;
