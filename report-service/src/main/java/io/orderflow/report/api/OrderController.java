package io.orderflow.report.api;

import io.orderflow.common.http.OrderDetail;
import io.orderflow.common.http.Page;
import io.orderflow.common.http.RunSummary;
import io.orderflow.report.command.ReadYourWritesTracker;
import io.orderflow.report.query.OrderQueries;
import io.orderflow.report.query.OrderSearch;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Serves orders. An id may contain any character, so it is also accepted as a query parameter. */
@RestController
@RequestMapping("/api")
@Tag(name = "order-api")
class OrderController {
  private final OrderSearch orderSearch;
  private final OrderQueries orderQueries;
  private final ReadYourWritesTracker writeTracker;

  OrderController(
      OrderSearch orderSearch, OrderQueries orderQueries, ReadYourWritesTracker writeTracker) {
    this.orderSearch = orderSearch;
    this.orderQueries = orderQueries;
    this.writeTracker = writeTracker;
  }

  @Operation(
      operationId = "searchOrders",
      summary = "Search runs, newest first; by order id if 'id' gives the start of one")
  @GetMapping("/orders")
  Page<RunSummary> searchOrders(
      @ParameterObject OrderSearch.Filter filter, @ParameterObject PageRequest pageRequest) {
    return orderSearch.searchRuns(filter, pageRequest.after(), pageRequest.resolveLimit());
  }

  @Operation(
      operationId = "order",
      summary = "The latest or the given run of an order, with a page of its steps")
  @GetMapping("/orders/{id}")
  OrderDetail getOrder(
      @PathVariable String id,
      @RequestParam @Nullable String run,
      @ParameterObject PageRequest pageRequest) {
    writeTracker.awaitStored(id);
    return orderQueries.getOrderDetail(id, run, pageRequest.after(), pageRequest.resolveLimit());
  }

  @Operation(
      operationId = "orderByParameter",
      summary = "Like /api/orders/{id}, for an id with any characters")
  @GetMapping("/order")
  OrderDetail getOrderByParameter(
      @RequestParam String id,
      @RequestParam @Nullable String run,
      @ParameterObject PageRequest pageRequest) {
    return getOrder(id, run, pageRequest);
  }
}
