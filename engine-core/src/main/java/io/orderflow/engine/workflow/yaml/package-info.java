/**
 * Reads {@code *.workflow.yaml} files. The text is parsed into a tree with source positions, which
 * is then compiled to the model. Compilation continues after an error, so that all errors are
 * reported together.
 */
@NullMarked
package io.orderflow.engine.workflow.yaml;

import org.jspecify.annotations.NullMarked;
