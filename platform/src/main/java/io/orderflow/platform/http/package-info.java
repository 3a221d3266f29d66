/** The web server's limits on request bodies, and its error responses. */
@NullMarked
package io.orderflow.platform.http;

import org.jspecify.annotations.NullMarked;
