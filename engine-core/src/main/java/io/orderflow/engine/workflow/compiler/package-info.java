/**
 * The format-independent part of workflow compilation: source text, diagnostics, default step ids
 * and validation.
 */
@NullMarked
package io.orderflow.engine.workflow.compiler;

import org.jspecify.annotations.NullMarked;
