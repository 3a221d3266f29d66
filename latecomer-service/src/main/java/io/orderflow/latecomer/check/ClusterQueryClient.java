package io.orderflow.latecomer.check;

import io.orderflow.common.alert.CheckResult.Waiting;
import io.orderflow.common.message.Json;
import io.orderflow.latecomer.detector.PartitionCheckRequest;
import io.orderflow.latecomer.detector.PartitionCheckResult;
import io.orderflow.latecomer.detector.SyncSession;
import io.orderflow.latecomer.streams.LatecomerTopology;
import io.orderflow.latecomer.streams.LocalPartitionRegistry;
import io.orderflow.platform.kafka.StreamsRunner;
import io.orderflow.platform.security.ServiceToken;
import io.orderflow.platform.settings.OrderflowSettings;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.streams.StreamsMetadata;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.stereotype.Component;
import tools.jackson.core.type.TypeReference;

/** Queries all partitions: local ones directly, and those of other instances over HTTP. */
@Component
final class ClusterQueryClient {
  static final String CHECK_RESULTS_PATH = "/internal/findings";
  static final String WAITERS_PATH = "/internal/sync-waiters";

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration RESPONSE_TIMEOUT = Duration.ofSeconds(6);

  /**
   * The responses of the partitions.
   *
   * @param errors the known reasons for missing responses
   */
  record Responses<T>(Map<Integer, T> byPartition, List<String> errors) {}

  private final LocalPartitionRegistry partitionRegistry;
  private final StreamsRunner runner;
  private final ServiceToken token;
  private final int partitionCount;
  private final String scheme;
  private @Nullable HttpClient httpClient;

  ClusterQueryClient(
      LocalPartitionRegistry partitionRegistry,
      StreamsRunner runner,
      ServiceToken token,
      OrderflowSettings settings,
      ServerProperties server) {
    this.partitionRegistry = partitionRegistry;
    this.runner = runner;
    this.token = token;
    this.partitionCount = settings.partitions();
    this.scheme = Ssl.isEnabled(server.getSsl()) ? "https" : "http";
  }

  Map<Integer, PartitionCheckResult> runLocalCheck(PartitionCheckRequest request) {
    return partitionRegistry.queryPartitions(detector -> detector.runCheck(request, Instant.now()));
  }

  /** Returns, for each local partition, one list of waiters for each of {@code sessions}. */
  Map<Integer, List<List<Waiting>>> getLocalWaiters(List<SyncSession> sessions) {
    return partitionRegistry.queryPartitions(
        detector -> sessions.stream().map(detector::getSyncWaiters).toList());
  }

  Responses<PartitionCheckResult> runClusterCheck(
      PartitionCheckRequest localRequest, PartitionCheckRequest remoteRequest) {
    return addRemoteResponses(
        runLocalCheck(localRequest), CHECK_RESULTS_PATH, remoteRequest, new TypeReference<>() {});
  }

  Responses<List<List<Waiting>>> getClusterWaiters(List<SyncSession> sessions) {
    return addRemoteResponses(
        getLocalWaiters(sessions), WAITERS_PATH, sessions, new TypeReference<>() {});
  }

  List<Integer> getMissingPartitions(Map<Integer, ?> responses) {
    return IntStream.range(0, partitionCount)
        .filter(partition -> !responses.containsKey(partition))
        .boxed()
        .toList();
  }

  private <T> Responses<T> addRemoteResponses(
      Map<Integer, T> localResponses,
      String path,
      Object request,
      TypeReference<Map<Integer, T>> responseType) {
    var responses = new Responses<T>(new TreeMap<>(localResponses), new ArrayList<>());
    var futuresByAddress = new LinkedHashMap<String, CompletableFuture<HttpResponse<byte[]>>>();
    findOwnerAddresses(getMissingPartitions(localResponses))
        .forEach(address -> futuresByAddress.put(address, sendRequest(address, path, request)));
    futuresByAddress.forEach((address, future) -> {
      HttpResponse<byte[]> response = future.handle((value, _) -> value).join();
      if (response == null) {
        responses.errors().add("The instance at " + address + " does not respond.");
      } else if (response.statusCode() == 200) {
        Json.MAPPER
            .readValue(response.body(), responseType)
            .forEach(responses.byPartition()::putIfAbsent);
      } else {
        String hint =
            response.statusCode() == 401
                ? " Give all instances the same orderflow.security.service-token."
                : "";
        responses
            .errors()
            .add(
                "The instance at %s returned HTTP status %d.%s"
                    .formatted(address, response.statusCode(), hint));
      }
    });
    return responses;
  }

  private List<String> findOwnerAddresses(List<Integer> partitionIds) {
    if (partitionIds.isEmpty()) {
      return List.of();
    }
    Collection<StreamsMetadata> instances;
    try {
      instances = runner.getStreams().streamsMetadataForStore(LatecomerTopology.RUNS_STORE);
    } catch (IllegalStateException | InvalidStateStoreException _) {
      return List.of();
    }
    return instances.stream()
        .filter(instance ->
            instance.topicPartitions().stream()
                .anyMatch(topicPartition -> partitionIds.contains(topicPartition.partition())))
        .map(instance ->
            (instance.host().contains(":") ? "[" + instance.host() + "]" : instance.host())
                + ":"
                + instance.port())
        .toList();
  }

  private CompletableFuture<HttpResponse<byte[]>> sendRequest(
      String address, String path, Object body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(scheme + "://" + address + path))
            .header("Authorization", token.getAuthorizationHeader())
            .header("Content-Type", "application/json")
            .timeout(RESPONSE_TIMEOUT)
            .POST(HttpRequest.BodyPublishers.ofByteArray(Json.serialize(body)))
            .build();
    return getHttpClient()
        .sendAsync(request, HttpResponse.BodyHandlers.ofByteArray())
        .orTimeout(RESPONSE_TIMEOUT.plus(CONNECT_TIMEOUT).toMillis(), TimeUnit.MILLISECONDS);
  }

  /**
   * Returns the HTTP client. It is created lazily, because creation is slow and a single instance
   * never needs it.
   */
  private synchronized HttpClient getHttpClient() {
    if (httpClient == null) {
      httpClient =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(CONNECT_TIMEOUT)
              .build();
    }
    return httpClient;
  }
}
