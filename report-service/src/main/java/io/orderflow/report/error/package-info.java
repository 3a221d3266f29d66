/** Error handling: RFC 9457 problem details for API clients, and an HTML page for browsers. */
@NullMarked
package io.orderflow.report.error;

import org.jspecify.annotations.NullMarked;
