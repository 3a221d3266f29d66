/** The connection options and the HTTP client of the client commands. */
@NullMarked
package io.orderflow.cli.client;

import org.jspecify.annotations.NullMarked;
