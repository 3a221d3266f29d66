/**
 * The {@code orderflow} command. Only {@code dev} and {@code demo} load the services and Spring.
 */
@NullMarked
package io.orderflow.cli;

import org.jspecify.annotations.NullMarked;
