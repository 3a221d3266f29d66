package io.orderflow.platform.security;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Strings;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Rejects cross-site write requests (CSRF) by the {@code Sec-Fetch-Site} and {@code Origin}
 * headers. Browsers send these, so forms need no token. API clients send neither and are not
 * affected.
 */
final class CrossSiteRequestFilter extends OncePerRequestFilter {
  private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS");
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1]|\\[0(:0){6}:1])(:\\d+)?");

  private final boolean loopbackOnly;

  /**
   * If {@code loopbackOnly}, also rejects non-loopback {@code Host} headers. Without a login, DNS
   * rebinding would otherwise let another site read and write.
   */
  CrossSiteRequestFilter(boolean loopbackOnly) {
    this.loopbackOnly = loopbackOnly;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    String host = requireNonNullElse(request.getHeader(HttpHeaders.HOST), request.getServerName());
    if (loopbackOnly && !LOOPBACK_HOST.matcher(host).matches()) {
      ProblemResponseWriter.writeProblem(
          response,
          HttpStatus.FORBIDDEN,
          "With no login configured, this service answers only as localhost, not as %s."
              .formatted(Strings.quote(host)));
    } else if (!SAFE_METHODS.contains(request.getMethod()) && isCrossSite(request, host)) {
      ProblemResponseWriter.writeProblem(
          response, HttpStatus.FORBIDDEN, "A page of another site may not write here.");
    } else {
      chain.doFilter(request, response);
    }
  }

  private static boolean isCrossSite(HttpServletRequest request, String host) {
    String fetchSite = request.getHeader("Sec-Fetch-Site");
    if (fetchSite != null) {
      return !fetchSite.equals("same-origin") && !fetchSite.equals("none");
    }
    String origin = request.getHeader(HttpHeaders.ORIGIN);
    return origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host);
  }
}
