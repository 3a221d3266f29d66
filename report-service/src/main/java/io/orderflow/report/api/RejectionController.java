package io.orderflow.report.api;

import io.orderflow.common.http.Page;
import io.orderflow.report.query.RejectionQueries;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves the rejected events. */
@RestController
@RequestMapping("/api")
@Tag(name = "engine-api")
class RejectionController {

  private final RejectionQueries rejectionQueries;

  RejectionController(RejectionQueries rejectionQueries) {
    this.rejectionQueries = rejectionQueries;
  }

  @Operation(operationId = "rejections", summary = "The latest rejections, newest first")
  @GetMapping("/rejections")
  Page<RejectionQueries.RejectedEvent> listRejections(@ParameterObject PageRequest pageRequest) {
    return rejectionQueries.listRejections(pageRequest.after(), pageRequest.resolveLimit());
  }
}
