package io.orderflow.report.console;

import io.orderflow.common.http.EventResponse;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TransitionType;
import io.orderflow.platform.security.CurrentUser;
import io.orderflow.report.command.EventGateway;
import io.orderflow.report.command.ReadYourWritesTracker;
import io.orderflow.report.error.ApiException;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Sends the event of a console action and converts the result to a {@link FlashMessage}. */
@Component
class ConsoleEventSender {
  private final EventGateway gateway;
  private final ReadYourWritesTracker writeTracker;

  ConsoleEventSender(EventGateway gateway, ReadYourWritesTracker writeTracker) {
    this.writeTracker = writeTracker;
    this.gateway = gateway;
  }

  FlashMessage sendEvent(OrderEvent event, String successMessage) {
    try {
      EventResponse response =
          gateway.submitEvent(event, CurrentUser.getCurrent(), EventGateway.DEFAULT_TIMEOUT);
      writeTracker.awaitStored(event.toRecordKey());
      return switch (response.status()) {
        case APPLIED ->
            isTerminating(response.transition())
                ? FlashMessage.TERMINATING
                : FlashMessage.success(successMessage);
        case PENDING -> FlashMessage.PENDING;
      };
    } catch (ApiException exception) {
      return FlashMessage.failure(exception.getDetail());
    }
  }

  /** Appends the current user's name to the {@code reason} of a cancel or delete event. */
  static String appendUserToReason(@Nullable String reason) {
    String attribution = "by " + CurrentUser.getCurrent().name() + " in the console";
    return reason == null || reason.isBlank()
        ? attribution
        : Strings.truncate(reason.strip(), 500) + " (" + attribution + ")";
  }

  private static boolean isTerminating(@Nullable JsonNode transition) {
    return transition != null
        && TransitionType.of(transition.path("type").asString(""))
            == TransitionType.ORDER_TERMINATING;
  }
}
