/** Parses and runs {@code *.test.yaml} files. */
@NullMarked
package io.orderflow.testkit.file;

import org.jspecify.annotations.NullMarked;
