/**
 * Option parsing and output for the commands. Untrusted text is escaped, so that it cannot control
 * a terminal or run as a spreadsheet formula.
 */
@NullMarked
package io.orderflow.cli.terminal;

import org.jspecify.annotations.NullMarked;
