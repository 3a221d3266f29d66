package io.orderflow.report.console;

import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.http.Page;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.report.client.LatecomerClient;
import io.orderflow.report.error.ApiException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Lists the latecomers of one check and handles their delete buttons. */
@Controller
class LatecomerPageController {
  private final LatecomerClient latecomerClient;
  private final ConsoleEventSender eventSender;

  LatecomerPageController(LatecomerClient latecomerClient, ConsoleEventSender eventSender) {
    this.latecomerClient = latecomerClient;
    this.eventSender = eventSender;
  }

  /** Shows one page of a check's result. {@code after} is a row offset, not a cursor. */
  @GetMapping("/latecomers")
  String showLatecomers(
      @RequestParam @Nullable String check,
      @RequestParam(defaultValue = "0") int after,
      Model model) {
    int startIndex = Math.clamp(after, 0, CheckResult.MAX_ROWS - RequestViewHelper.PAGE_SIZE);
    int endIndex = startIndex + RequestViewHelper.PAGE_SIZE;
    List<CheckResult> checkResults = latecomerClient.getCheckResults(endIndex);
    CheckResult checkResult =
        checkResults.stream()
            .filter(result -> check == null || result.check().equals(check))
            .findFirst()
            .orElseThrow(() -> ApiException.notFound("The latecomer service has no such check."));
    boolean hasNextPage = endIndex < Math.min(checkResult.total(), CheckResult.MAX_ROWS);
    List<Latecomer> rows = checkResult.latecomers().stream().skip(startIndex).toList();
    model
        .addAttribute("checkResults", checkResults)
        .addAttribute("checkResult", checkResult)
        .addAttribute(
            "latecomerPage", new Page<>(rows, hasNextPage ? String.valueOf(endIndex) : null));
    return "latecomers";
  }

  @PostMapping("/latecomers/delete")
  String deleteOrder(
      @RequestParam String id,
      @RequestParam String run,
      @RequestParam @Nullable String reason,
      RedirectAttributes redirect) {
    eventSender
        .sendEvent(
            new OrderEvent.Delete(
                id, null, ConsoleEventSender.appendUserToReason(reason), run, null),
            "Deleted the order " + Strings.quote(id) + ".")
        .addToRedirect(redirect);
    return "redirect:/latecomers";
  }
}
