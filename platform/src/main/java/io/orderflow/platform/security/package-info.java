/**
 * Authentication and authorization. Without a login, only local clients and the service's own pages
 * have access. With a login, reading requires the role {@code viewer} and writing {@code operator}.
 */
@NullMarked
package io.orderflow.platform.security;

import org.jspecify.annotations.NullMarked;
