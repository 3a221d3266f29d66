/** The JSON API under {@code /api}. The OpenAPI document is generated from these controllers. */
@NullMarked
package io.orderflow.report.api;

import org.jspecify.annotations.NullMarked;
