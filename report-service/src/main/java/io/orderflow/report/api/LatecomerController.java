package io.orderflow.report.api;

import io.orderflow.common.alert.CheckResult;
import io.orderflow.report.client.LatecomerClient;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Serves the results of latecomer checks, which it fetches from the latecomer service. */
@RestController
@RequestMapping("/api")
@Tag(name = "waiting-api")
class LatecomerController {
  private static final String DEFAULT_LIMIT = "" + CheckResult.MAX_ROWS;

  private final LatecomerClient latecomerClient;

  LatecomerController(LatecomerClient latecomerClient) {
    this.latecomerClient = latecomerClient;
  }

  @Operation(
      operationId = "latecomers",
      summary = "The list of each configured latecomer check, as of now")
  @GetMapping("/latecomers")
  List<CheckResult> listLatecomers(@RequestParam(defaultValue = DEFAULT_LIMIT) int limit) {
    return latecomerClient.getCheckResults(limit);
  }

  @Operation(
      operationId = "checkForLatecomers",
      summary = "Run one latecomer check now, with its own settings")
  @PostMapping(path = "/latecomers/check", consumes = MediaType.APPLICATION_JSON_VALUE)
  CheckResult runLatecomerCheck(
      @RequestParam(defaultValue = DEFAULT_LIMIT) int limit, HttpServletRequest request)
      throws IOException {
    return latecomerClient.runCheck(RequestBodyReader.readBody(request), limit);
  }
}
