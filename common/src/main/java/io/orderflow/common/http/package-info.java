/** Response bodies of the HTTP API, shared by the report service and its clients. */
@NullMarked
package io.orderflow.common.http;

import org.jspecify.annotations.NullMarked;
