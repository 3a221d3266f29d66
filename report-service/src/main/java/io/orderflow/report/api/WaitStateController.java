package io.orderflow.report.api;

import io.orderflow.common.http.Page;
import io.orderflow.report.query.GateQueries;
import io.orderflow.report.query.JobQueries;
import io.orderflow.report.query.SyncQueries;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves gates, sync points and stopped jobs. */
@RestController
@RequestMapping("/api")
@Tag(name = "waiting-api")
class WaitStateController {

  private final GateQueries gateQueries;
  private final SyncQueries syncQueries;
  private final JobQueries jobQueries;

  WaitStateController(GateQueries gateQueries, SyncQueries syncQueries, JobQueries jobQueries) {
    this.gateQueries = gateQueries;
    this.syncQueries = syncQueries;
    this.jobQueries = jobQueries;
  }

  @Operation(operationId = "gates", summary = "The gates that orders are inside of or wait for")
  @GetMapping("/gates")
  Page<GateQueries.Gate> listGates(@ParameterObject PageRequest pageRequest) {
    return gateQueries.listGates(pageRequest.after(), pageRequest.resolveLimit());
  }

  @Operation(
      operationId = "syncPoints",
      summary = "The sessions of sync steps at which orders wait, and who is missing")
  @GetMapping("/sync-points")
  Page<SyncQueries.SyncPoint> listSyncPoints(@ParameterObject PageRequest pageRequest) {
    return syncQueries.listSyncPoints(pageRequest.after(), pageRequest.resolveLimit());
  }

  @Operation(
      operationId = "stoppedJobs",
      summary = "The stopped jobs, and the orders in front of them")
  @GetMapping("/stopped-jobs")
  Page<JobQueries.StoppedJob> listStoppedJobs(@ParameterObject PageRequest pageRequest) {
    return jobQueries.listStoppedJobs(pageRequest.after(), pageRequest.resolveLimit());
  }
}
