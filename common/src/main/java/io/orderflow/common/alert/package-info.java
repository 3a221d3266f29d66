/** The output of the latecomer service: alerts, and check results as JSON and as text. */
@NullMarked
package io.orderflow.common.alert;

import org.jspecify.annotations.NullMarked;
