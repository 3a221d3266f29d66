/** The write path: authorizes the events of API and console users and sends them to the engine. */
@NullMarked
package io.orderflow.report.command;

import org.jspecify.annotations.NullMarked;
