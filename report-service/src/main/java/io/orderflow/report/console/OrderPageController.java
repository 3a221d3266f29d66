package io.orderflow.report.console;

import io.orderflow.common.http.OrderDetail;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.report.definition.WorkflowOutlineCache;
import io.orderflow.report.query.OrderQueries;
import io.orderflow.report.query.OrderSearch;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Serves the order search and the order page, and handles the order's buttons. */
@Controller
class OrderPageController {
  private static final int STEP_PAGE_SIZE = 100;

  private final OrderSearch orderSearch;
  private final OrderQueries orderQueries;
  private final WaitReasonResolver waitReasonResolver;
  private final WorkflowOutlineCache outlineCache;
  private final ConsoleEventSender eventSender;

  OrderPageController(
      OrderSearch orderSearch,
      OrderQueries orderQueries,
      WaitReasonResolver waitReasonResolver,
      WorkflowOutlineCache outlineCache,
      ConsoleEventSender eventSender) {
    this.orderSearch = orderSearch;
    this.orderQueries = orderQueries;
    this.waitReasonResolver = waitReasonResolver;
    this.outlineCache = outlineCache;
    this.eventSender = eventSender;
  }

  @GetMapping("/orders")
  String searchOrders(
      OrderSearch.Filter rawFilter, @RequestParam @Nullable String after, Model model) {
    // A pasted id often has leading or trailing whitespace.
    String id = rawFilter.id() == null ? null : rawFilter.id().strip();
    var filter = new OrderSearch.Filter(id, rawFilter.workflow(), rawFilter.state());
    model
        .addAttribute("filter", filter)
        .addAttribute("runs", orderSearch.searchRuns(filter, after, RequestViewHelper.PAGE_SIZE))
        .addAttribute("workflows", outlineCache.getActiveVersions().keySet())
        .addAttribute("states", OrderSearch.STATES);
    return "orders";
  }

  @GetMapping("/order")
  String showOrder(
      @RequestParam String id,
      @RequestParam @Nullable String run,
      @RequestParam @Nullable String after,
      Model model) {
    // Read before the query, so that the query's latency is not shown as work time of a waiting
    // step.
    Instant now = Instant.now();
    OrderDetail order = orderQueries.getOrderDetail(id, run, after, STEP_PAGE_SIZE);
    model
        .addAttribute("order", order)
        .addAttribute("run", order.run())
        .addAttribute("blockedSteps", waitReasonResolver.findBlockedSteps(order))
        .addAttribute(
            "hasMoreBlockedSteps", order.openSteps().size() == OrderQueries.MAX_UNPAGED_ITEMS)
        .addAttribute("timeline", Timeline.of(order.steps().items(), now))
        .addAttribute("children", orderQueries.listChildOrders(order.run()));
    return "order";
  }

  @PostMapping("/order/suspend")
  String suspendOrder(
      @RequestParam String id, @RequestParam String run, RedirectAttributes redirect) {
    return sendIfRunIsOpen(new OrderEvent.Suspend(id, null), run, "Suspended the order.", redirect);
  }

  @PostMapping("/order/resume")
  String resumeOrder(
      @RequestParam String id, @RequestParam String run, RedirectAttributes redirect) {
    return sendIfRunIsOpen(new OrderEvent.Resume(id, null), run, "Resumed the order.", redirect);
  }

  @PostMapping("/order/cancel")
  String cancelOrder(
      @RequestParam String id,
      @RequestParam String run,
      @RequestParam @Nullable String reason,
      @RequestParam(defaultValue = "false") boolean force,
      RedirectAttributes redirect) {
    var event =
        new OrderEvent.Cancel(id, null, ConsoleEventSender.appendUserToReason(reason), force);
    return sendIfRunIsOpen(event, run, "Cancelled the order.", redirect);
  }

  @PostMapping("/order/delete")
  String deleteOrder(
      @RequestParam String id,
      @RequestParam String run,
      @RequestParam @Nullable String reason,
      @RequestParam(defaultValue = "false") boolean force,
      RedirectAttributes redirect) {
    var event =
        new OrderEvent.Delete(
            id, null, ConsoleEventSender.appendUserToReason(reason), run, null, force);
    return sendIfRunIsOpen(event, run, "Deleted the order.", redirect);
  }

  /**
   * Sends {@code event} only if {@code runId} is still open, so that a stale page cannot affect a
   * later run of the same order id.
   */
  private String sendIfRunIsOpen(
      OrderEvent.ForOrder event, String runId, String successMessage, RedirectAttributes redirect) {
    FlashMessage flashMessage =
        orderQueries.isRunOpen(runId)
            ? eventSender.sendEvent(event, successMessage)
            : FlashMessage.failure("Nothing was done: this run has ended meanwhile.");
    flashMessage.addToRedirect(redirect);
    redirect.addAttribute("id", event.orderId()).addAttribute("run", runId);
    return "redirect:/order?id={id}&run={run}";
  }
}
