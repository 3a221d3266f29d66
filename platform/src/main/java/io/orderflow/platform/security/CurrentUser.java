package io.orderflow.platform.security;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;

/**
 * The user of the request on the current thread.
 *
 * @param roles {@link #VIEWER}, {@link #OPERATOR}, and any roles used by tasks
 * @param loggedIn false if no login is configured, in which case the user is an operator named
 *     {@code local}. Also false, with no roles, on a public page of a service that has a login
 */
public record CurrentUser(String name, Set<String> roles, boolean loggedIn) {
  public static final String VIEWER = "viewer";
  public static final String OPERATOR = "operator";

  private static final String ROLE_PREFIX = "ROLE_";

  public static CurrentUser getCurrent() {
    Authentication authentication = SecurityContextHolder.getContext().getAuthentication();
    if (authentication == null) {
      return new CurrentUser("anonymous", Set.of(), false);
    }
    Set<String> roles =
        AuthorityUtils.authorityListToSet(authentication.getAuthorities()).stream()
            .filter(authority -> authority.startsWith(ROLE_PREFIX))
            .map(authority -> authority.substring(ROLE_PREFIX.length()))
            .collect(Collectors.toUnmodifiableSet());
    return new CurrentUser(
        authentication.getName(), roles, !(authentication instanceof AnonymousAuthenticationToken));
  }

  public boolean isViewer() {
    return roles.contains(VIEWER);
  }

  public boolean isOperator() {
    return roles.contains(OPERATOR);
  }

  /**
   * Converts {@code roles} to Spring Security authorities. {@code operator} implies {@code viewer}.
   */
  static List<GrantedAuthority> toAuthorities(Collection<String> roles) {
    var effectiveRoles = new TreeSet<>(roles);
    if (effectiveRoles.contains(OPERATOR)) {
      effectiveRoles.add(VIEWER);
    }
    return AuthorityUtils.createAuthorityList(
        effectiveRoles.stream().map(role -> ROLE_PREFIX + role).toList());
  }
}
