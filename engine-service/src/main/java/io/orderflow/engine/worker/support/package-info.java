/** Support for the built-in workers: request handling, and isolation of server outages. */
@NullMarked
package io.orderflow.engine.worker.support;

import org.jspecify.annotations.NullMarked;
