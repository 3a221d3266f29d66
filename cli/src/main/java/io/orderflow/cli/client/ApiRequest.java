package io.orderflow.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** The path and query string of an HTTP API request. */
public record ApiRequest(String pathAndQuery) {

  /** Returns a copy with the parameter added, or this request if {@code value} is null. */
  public ApiRequest withParameter(String name, @Nullable Object value) {
    if (value == null) {
      return this;
    }
    String separator = pathAndQuery.contains("?") ? "&" : "?";
    return new ApiRequest(
        pathAndQuery + separator + name + "=" + URLEncoder.encode(value.toString(), UTF_8));
  }
}
