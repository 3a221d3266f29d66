/** The outlines of the deployed workflows, read from the workflows topic. */
@NullMarked
package io.orderflow.report.definition;

import org.jspecify.annotations.NullMarked;
