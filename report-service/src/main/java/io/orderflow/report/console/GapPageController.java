package io.orderflow.report.console;

import io.orderflow.common.message.OrderEvent;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Handles the overview's button that accepts the loss of records. */
@Controller
class GapPageController {
  private final ConsoleEventSender eventSender;

  GapPageController(ConsoleEventSender eventSender) {
    this.eventSender = eventSender;
  }

  @PostMapping("/gaps/accept")
  String acceptGaps(RedirectAttributes redirect) {
    eventSender
        .sendEvent(new OrderEvent.AcceptGaps(null), "Accepted the gaps.")
        .addToRedirect(redirect);
    return "redirect:/";
  }
}
