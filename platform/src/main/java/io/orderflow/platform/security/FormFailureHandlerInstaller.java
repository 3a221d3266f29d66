package io.orderflow.platform.security;

import org.springframework.security.config.ObjectPostProcessor;
import org.springframework.security.web.authentication.SimpleUrlAuthenticationFailureHandler;
import org.springframework.security.web.authentication.UsernamePasswordAuthenticationFilter;

/**
 * Makes the login form answer a throttled attempt with 429, and create no session for a failed one.
 * Setting the handler through {@code formLogin} would remove the error text from the login page.
 */
final class FormFailureHandlerInstaller
    implements ObjectPostProcessor<UsernamePasswordAuthenticationFilter> {
  @Override
  public <F extends UsernamePasswordAuthenticationFilter> F postProcess(F filter) {
    var redirect = new SimpleUrlAuthenticationFailureHandler("/login?error");
    redirect.setAllowSessionCreation(false);
    filter.setAuthenticationFailureHandler((request, response, failure) -> {
      if (failure instanceof LoginThrottledException throttled) {
        ProblemResponseWriter.sendThrottled(response, throttled);
      } else {
        redirect.onAuthenticationFailure(request, response, failure);
      }
    });
    return filter;
  }
}
