/**
 * Compiles wftk process definitions to the same model as YAML. Records, queries, situations and
 * alerts all become ordinary steps, so this package has no interpreter of its own.
 */
@NullMarked
package io.orderflow.engine.workflow.wftk;

import org.jspecify.annotations.NullMarked;
