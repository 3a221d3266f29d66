package io.orderflow.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.cli.terminal.CommandException;
import io.orderflow.common.http.Page;
import io.orderflow.common.http.ProblemResponse;
import io.orderflow.common.message.Json;
import java.io.IOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;

/**
 * The client of the report service's HTTP API. Every failure is thrown as a {@code
 * CommandException}.
 */
public final class ApiClient {
  public static final int PAGE_SIZE = 1000;

  private static final int CONNECT_TIMEOUT_MS = 5_000;
  private static final int READ_TIMEOUT_MS = 120_000;

  private final String baseUrl;
  private final @Nullable String authorization;

  public ApiClient(String baseUrl, @Nullable String authorization) {
    this.baseUrl = baseUrl.replaceFirst("/+$", "");
    this.authorization = authorization;
  }

  public <T> T get(ApiRequest request, Class<T> responseType) {
    return responseType.cast(sendRequest(request, null, Json.MAPPER.readerFor(responseType)));
  }

  public <T> T post(ApiRequest request, Object body, Class<T> responseType) {
    return responseType.cast(
        sendRequest(request, Json.serialize(body), Json.MAPPER.readerFor(responseType)));
  }

  /** Fetches every page of {@code request} and returns all items. */
  public <T> List<T> getAllItems(ApiRequest request, Class<T> itemType) {
    JavaType pageType = Json.MAPPER.getTypeFactory().constructParametricType(Page.class, itemType);
    List<T> items = new ArrayList<>();
    String after = null;
    do {
      var page =
          (Page<?>)
              sendRequest(
                  request.withParameter("limit", PAGE_SIZE).withParameter("after", after),
                  null,
                  Json.MAPPER.readerFor(pageType));
      page.items().forEach(item -> items.add(itemType.cast(item)));
      after = page.next();
    } while (after != null);
    return items;
  }

  // Uses HttpURLConnection, because creating an HttpClient takes longer than the rest of a command.
  private Object sendRequest(ApiRequest request, byte @Nullable [] body, ObjectReader reader) {
    try {
      var connection =
          (HttpURLConnection) URI.create(baseUrl + request.pathAndQuery()).toURL().openConnection();
      connection.setConnectTimeout(CONNECT_TIMEOUT_MS);
      connection.setReadTimeout(READ_TIMEOUT_MS);
      connection.setInstanceFollowRedirects(false);
      connection.setRequestProperty("Accept", "application/json, application/problem+json");
      if (authorization != null) {
        connection.setRequestProperty("Authorization", authorization);
      }
      if (body != null) {
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        connection.getOutputStream().write(body);
      }
      if (connection.getResponseCode() >= HttpURLConnection.HTTP_MULT_CHOICE) {
        throw new CommandException(readErrorMessage(connection));
      }
      return reader.readValue(connection.getInputStream());
    } catch (ConnectException | UnknownHostException e) {
      throw new CommandException(
          "Nothing answers at " + baseUrl + ". Start 'orderflow dev', or give --url URL.", e);
    } catch (IOException e) {
      throw CommandException.fromIoFailure("talk to " + baseUrl, e);
    } catch (JacksonException | IllegalArgumentException e) {
      throw new CommandException(formatUnexpectedServerMessage("its answer cannot be read"), e);
    }
  }

  private String readErrorMessage(HttpURLConnection connection) throws IOException {
    if (connection.getResponseCode() == HttpURLConnection.HTTP_UNAUTHORIZED) {
      return authorization == null
          ? baseUrl + " asks for a login. Give --login NAME, or set ORDERFLOW_TOKEN."
          : baseUrl + " refused the login.";
    }
    if (connection.getErrorStream() != null
        && String.valueOf(connection.getContentType()).contains("problem+json")) {
      ProblemResponse problem =
          Json.MAPPER.readValue(connection.getErrorStream(), ProblemResponse.class);
      return requireNonNullElse(problem.detail(), problem.status() + " " + problem.title());
    }
    return formatUnexpectedServerMessage("it answers with status " + connection.getResponseCode());
  }

  private String formatUnexpectedServerMessage(String reason) {
    return "Is "
        + baseUrl
        + " Orderflow's report service? "
        + Character.toUpperCase(reason.charAt(0))
        + reason.substring(1)
        + ".";
  }
}
