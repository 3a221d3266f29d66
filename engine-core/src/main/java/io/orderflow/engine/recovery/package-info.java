/**
 * Repairs a partition after Kafka has lost records: requests lost jobs again, reconciles orders
 * with group locks, barriers and each other, and keeps the gaps until an operator accepts them.
 */
@NullMarked
package io.orderflow.engine.recovery;

import org.jspecify.annotations.NullMarked;
