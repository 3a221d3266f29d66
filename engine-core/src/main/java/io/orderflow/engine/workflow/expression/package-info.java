/**
 * Literals, {@code ${…}} templates and CEL expressions.
 *
 * <p>The CEL library only parses; this package evaluates the syntax tree directly on JSON values.
 * The library's runtime uses binary floating point, which is unsuitable for money, and cannot limit
 * the size of results. Each evaluation has a budget in operations instead of time, so its outcome
 * is the same on every machine.
 */
@NullMarked
package io.orderflow.engine.workflow.expression;

import org.jspecify.annotations.NullMarked;
