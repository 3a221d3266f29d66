package io.orderflow.report.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.platform.security.CurrentUser;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.util.UriComponentsBuilder;
import org.springframework.web.util.UriUtils;

/**
 * Gives templates access to the current request: its user, navigation tabs and query parameters.
 */
final class RequestViewHelper {
  /** The number of rows on one page of a list. */
  static final int PAGE_SIZE = 50;

  /** An entry of the navigation menu. */
  record Tab(String name, String path) {}

  private static final Tab TASKS_TAB = new Tab("Tasks", "/tasks");
  private static final List<Tab> TABS =
      List.of(
          new Tab("Overview", "/"),
          new Tab("Orders", "/orders"),
          new Tab("Workflows", "/workflows"),
          TASKS_TAB,
          new Tab("Latecomers", "/latecomers"),
          new Tab("Gates", "/gates"),
          new Tab("Sync steps", "/sync"),
          new Tab("Stopped jobs", "/jobs"),
          new Tab("Daily plan", "/plan"),
          new Tab("Rejections", "/rejections"));

  public List<Tab> getTabs() {
    return getUser().isViewer() ? TABS : List.of(TASKS_TAB);
  }

  public CurrentUser getUser() {
    return CurrentUser.getCurrent();
  }

  public boolean hasParameter(String parameter) {
    return createUriBuilder().build().getQueryParams().containsKey(parameter);
  }

  /**
   * Returns a link to the current page with {@code parameter} set to {@code value}, or removed if
   * {@code value} is null.
   */
  public String buildLink(String parameter, @Nullable Object value) {
    UriComponentsBuilder link = createUriBuilder().replaceQueryParam(parameter);
    if (value != null) {
      link.queryParam(parameter, UriUtils.encode(value.toString(), UTF_8));
    }
    return "?" + requireNonNullElse(link.build().getQuery(), "");
  }

  private static UriComponentsBuilder createUriBuilder() {
    var requestAttributes =
        (ServletRequestAttributes) RequestContextHolder.currentRequestAttributes();
    return UriComponentsBuilder.newInstance()
        .query(requestAttributes.getRequest().getQueryString());
  }
}
