/** Tests workflows on the real engine core, in memory and in virtual time. */
@NullMarked
package io.orderflow.testkit;

import org.jspecify.annotations.NullMarked;
