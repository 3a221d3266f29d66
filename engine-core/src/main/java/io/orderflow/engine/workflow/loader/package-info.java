/** Finds workflow files, and loads and validates them without a server. */
@NullMarked
package io.orderflow.engine.workflow.loader;

import org.jspecify.annotations.NullMarked;
