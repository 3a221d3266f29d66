/** The command that runs workflow test files. */
@NullMarked
package io.orderflow.cli.testing;

import org.jspecify.annotations.NullMarked;
