/** The commands that validate, deploy and retire workflows. */
@NullMarked
package io.orderflow.cli.workflow;

import org.jspecify.annotations.NullMarked;
