/** The client through which the API and the console call the latecomer service. */
@NullMarked
package io.orderflow.report.client;

import org.jspecify.annotations.NullMarked;
