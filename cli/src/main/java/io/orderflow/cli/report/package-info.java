/** The commands that print latecomers and reports, from the HTTP API. */
@NullMarked
package io.orderflow.cli.report;

import org.jspecify.annotations.NullMarked;
