/**
 * Compiles {@code sql} and {@code email} steps to jobs for the built-in workers, for both YAML and
 * wftk. Values are always bound as parameters and never concatenated into SQL.
 */
@NullMarked
package io.orderflow.engine.workflow.builtin;

import org.jspecify.annotations.NullMarked;
