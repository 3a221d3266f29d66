package io.orderflow.report.console;

import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The result of a console action, shown once on the next page. */
record FlashMessage(String cssClass, String text) {
  static final FlashMessage PENDING =
      new FlashMessage(
          "waiting",
          "Sent, but the engine has not answered yet. It acts on this once it gets there.");

  static final FlashMessage TERMINATING =
      new FlashMessage(
          "waiting", "The order is terminating. It ends when its jobs in flight have stopped.");

  static FlashMessage success(String text) {
    return new FlashMessage("completed", text);
  }

  static FlashMessage failure(String text) {
    return new FlashMessage("failed", text);
  }

  boolean isFailure() {
    return cssClass.equals("failed");
  }

  void addToRedirect(RedirectAttributes redirect) {
    redirect.addFlashAttribute("flashMessage", this);
  }
}
