package io.orderflow.report.client;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.http.ProblemResponse;
import io.orderflow.common.message.Json;
import io.orderflow.platform.security.ServiceToken;
import io.orderflow.platform.settings.StartupException;
import io.orderflow.report.error.ApiException;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.stereotype.Component;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;
import tools.jackson.core.JacksonException;

/**
 * The HTTP client of the latecomer service. A failure becomes an {@link ApiException} that names
 * the setting to check.
 */
@Component
public final class LatecomerClient {
  private static final Logger LOG = LoggerFactory.getLogger(LatecomerClient.class);

  private final RestClient restClient;

  LatecomerClient(@Value("${orderflow.report.latecomer-url}") URI url, ServiceToken token) {
    if (url.getHost() == null || !Set.of("http", "https").contains("" + url.getScheme())) {
      throw new StartupException(
          "orderflow.report.latecomer-url must be a URL like http://127.0.0.1:8082.");
    }
    var requestFactory =
        new JdkClientHttpRequestFactory(
            HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(Duration.ofSeconds(2))
                .build());
    requestFactory.setReadTimeout(Duration.ofSeconds(30));
    this.restClient =
        RestClient.builder()
            .baseUrl(url)
            .requestFactory(requestFactory)
            .defaultHeader(HttpHeaders.AUTHORIZATION, token.getAuthorizationHeader())
            .defaultHeader(HttpHeaders.ACCEPT, MediaType.APPLICATION_JSON_VALUE)
            .build();
  }

  /** Returns the result of each configured check, with at most {@code limit} rows each. */
  public List<CheckResult> getCheckResults(int limit) {
    return List.of(
        executeRequest(
            restClient.get().uri("/api/latecomers?limit={limit}", limit), CheckResult[].class));
  }

  /** Runs one check now. The latecomer service validates {@code requestJson}. */
  public CheckResult runCheck(byte[] requestJson, int limit) {
    return executeRequest(
        restClient
            .post()
            .uri("/api/latecomers/check?limit={limit}", limit)
            .contentType(MediaType.APPLICATION_JSON)
            .body(requestJson),
        CheckResult.class);
  }

  private static <T> T executeRequest(
      RestClient.RequestHeadersSpec<?> request, Class<T> responseType) {
    try {
      return Json.deserialize(request.retrieve().requiredBody(byte[].class), responseType);
    } catch (HttpClientErrorException.BadRequest e) {
      ProblemResponse problem =
          Json.deserialize(e.getResponseBodyAsByteArray(), ProblemResponse.class);
      throw ApiException.badRequest(
          requireNonNullElse(problem.detail(), "The check is not valid."));
    } catch (HttpClientErrorException.Unauthorized _) {
      throw new ApiException(
          HttpStatus.BAD_GATEWAY,
          "The latecomer service rejected the service token. Give both services the same orderflow.security.service-token.");
    } catch (RestClientException | JacksonException e) {
      LOG.debug("The latecomer service failed", e);
      throw new ApiException(
          HttpStatus.SERVICE_UNAVAILABLE,
          "The latecomer service does not answer. Check that it runs, at orderflow.report.latecomer-url.");
    }
  }
}
