/**
 * Workflow deployment. Files are validated and published to the workflows topic, by {@code deploy}
 * or from the live directory, and every instance reads that topic.
 *
 * <p>A version becomes current only after its definition and its job topics exist, and a definition
 * is never removed.
 */
@NullMarked
package io.orderflow.engine.deployment;

import org.jspecify.annotations.NullMarked;
