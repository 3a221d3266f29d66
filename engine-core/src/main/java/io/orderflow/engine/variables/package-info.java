/** The values of an order: expression scopes, updates, validation and size limits. */
@NullMarked
package io.orderflow.engine.variables;

import org.jspecify.annotations.NullMarked;
