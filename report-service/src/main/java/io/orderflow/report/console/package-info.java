/**
 * The web console. Controllers build the model, and the templates in the resource directory {@code
 * console/pages} render it, escaping all text.
 */
@NullMarked
package io.orderflow.report.console;

import org.jspecify.annotations.NullMarked;
