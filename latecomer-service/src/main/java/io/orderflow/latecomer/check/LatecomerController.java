package io.orderflow.latecomer.check;

import io.orderflow.common.alert.CheckRequest;
import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.CheckResult.Waiting;
import io.orderflow.common.alert.CheckResultFormatter;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.latecomer.detector.PartitionCheckRequest;
import io.orderflow.latecomer.detector.PartitionCheckResult;
import io.orderflow.latecomer.detector.SyncSession;
import io.orderflow.latecomer.rule.CheckConfig;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.node.ObjectNode;

/** The HTTP API for check results, and the internal endpoints that instances call on each other. */
@RestController
final class LatecomerController {
  private static final String RESULTS_PATH = "/api/latecomers";
  private static final String CHECK_PATH = "/api/latecomers/check";
  private static final String JSON_MEDIA_TYPE = "application/json";
  private static final String TEXT_MEDIA_TYPE = "text/plain;charset=UTF-8";
  private static final String DEFAULT_LIMIT = "" + CheckResult.MAX_ROWS;

  /**
   * Rejects unknown properties, because a misspelt setting would make a check delete by the default
   * rule.
   */
  private static final ObjectReader REQUEST_READER =
      Json.MAPPER
          .readerFor(CheckRequest.class)
          .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final LatecomerSettings settings;
  private final CheckExecutor checkExecutor;
  private final ClusterQueryClient queryClient;

  LatecomerController(
      LatecomerSettings settings, CheckExecutor checkExecutor, ClusterQueryClient queryClient) {
    this.settings = settings;
    this.checkExecutor = checkExecutor;
    this.queryClient = queryClient;
  }

  @GetMapping(path = RESULTS_PATH, produces = JSON_MEDIA_TYPE)
  List<CheckResult> getCheckResults(@RequestParam(defaultValue = DEFAULT_LIMIT) int limit) {
    return settings.getScheduledChecks().stream()
        .map(scheduledCheck -> checkExecutor.runReadOnly(scheduledCheck.check(), clampLimit(limit)))
        .toList();
  }

  @GetMapping(path = RESULTS_PATH, produces = TEXT_MEDIA_TYPE)
  String getCheckResultsAsText(@RequestParam(defaultValue = DEFAULT_LIMIT) int limit) {
    return getCheckResults(limit).stream()
        .map(CheckResultFormatter::formatResult)
        .collect(Collectors.joining("\n"));
  }

  @PostMapping(path = CHECK_PATH, produces = JSON_MEDIA_TYPE)
  CheckResult runCheck(
      @RequestBody ObjectNode body, @RequestParam(defaultValue = DEFAULT_LIMIT) int limit) {
    return checkExecutor.runOnce(parseCheck(body), clampLimit(limit));
  }

  @PostMapping(path = CHECK_PATH, produces = TEXT_MEDIA_TYPE)
  String runCheckAsText(
      @RequestBody ObjectNode body, @RequestParam(defaultValue = DEFAULT_LIMIT) int limit) {
    return CheckResultFormatter.formatResult(runCheck(body, limit));
  }

  @PostMapping(ClusterQueryClient.CHECK_RESULTS_PATH)
  Map<Integer, PartitionCheckResult> runLocalCheck(@RequestBody PartitionCheckRequest request) {
    return queryClient.runLocalCheck(request);
  }

  @PostMapping(ClusterQueryClient.WAITERS_PATH)
  Map<Integer, List<List<Waiting>>> getLocalWaiters(@RequestBody List<SyncSession> sessions) {
    return queryClient.getLocalWaiters(sessions);
  }

  private CheckConfig parseCheck(ObjectNode body) {
    try {
      return CheckParser.parseCheck(
          "ad-hoc", REQUEST_READER.readValue(body), settings.getHistorySize());
    } catch (UnrecognizedPropertyException e) {
      throw createBadRequestException(
          "A check has no setting %s. It has %s."
              .formatted(Strings.quote(e.getPropertyName()), e.getKnownPropertyIds()),
          e);
    } catch (JacksonException e) {
      throw createBadRequestException(
          e.getPath().getFirst().getPropertyName() + " has the wrong type.", e);
    } catch (IllegalArgumentException e) {
      throw createBadRequestException(e.getMessage(), e);
    }
  }

  private static int clampLimit(int limit) {
    return Math.clamp(limit, 0, CheckResult.MAX_ROWS);
  }

  private static ResponseStatusException createBadRequestException(
      @Nullable String detail, Exception cause) {
    return new ResponseStatusException(HttpStatus.BAD_REQUEST, detail, cause);
  }
}
