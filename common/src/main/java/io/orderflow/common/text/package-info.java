/** Text formatting for logs, terminals and error messages. */
@NullMarked
package io.orderflow.common.text;

import org.jspecify.annotations.NullMarked;
