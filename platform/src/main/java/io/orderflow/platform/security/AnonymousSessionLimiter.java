package io.orderflow.platform.security;

import static org.springframework.security.web.context.HttpSessionSecurityContextRepository.SPRING_SECURITY_CONTEXT_KEY;

import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.HttpSessionEvent;
import jakarta.servlet.http.HttpSessionListener;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Invalidates each session that has no login by the time {@link #MAX_SESSIONS} newer ones have been
 * created. Any client can create sessions, by requesting a page or by starting an OIDC login.
 * Tomcat's own limit is unsuitable, because at that limit it refuses the sessions of users too.
 */
final class AnonymousSessionLimiter implements HttpSessionListener {
  static final int MAX_SESSIONS = 2000;

  private final Deque<HttpSession> latestSessions = new ArrayDeque<>();

  @Override
  public void sessionCreated(HttpSessionEvent event) {
    HttpSession evicted = addAndEvict(event.getSession());
    try {
      if (evicted != null && evicted.getAttribute(SPRING_SECURITY_CONTEXT_KEY) == null) {
        evicted.invalidate();
      }
    } catch (IllegalStateException _) {
      // The session has already expired or logged out.
    }
  }

  private synchronized @Nullable HttpSession addAndEvict(HttpSession session) {
    latestSessions.addLast(session);
    return latestSessions.size() > MAX_SESSIONS ? latestSessions.removeFirst() : null;
  }
}
