/** Service startup and the Spring configuration that all services share. */
@NullMarked
package io.orderflow.platform;

import org.jspecify.annotations.NullMarked;
