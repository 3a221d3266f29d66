package io.orderflow.platform.security;

import java.util.List;

/**
 * A bean that exempts paths from the default rule, by which reading requires the role {@code
 * viewer} and writing {@code operator}. Both lists contain path patterns such as {@code /tasks/**}.
 *
 * @param publicPaths paths that require no login, such as style sheets
 * @param authenticatedPaths paths that require a login but no role; their handlers check {@link
 *     CurrentUser}
 */
public record PathAccessRules(List<String> publicPaths, List<String> authenticatedPaths) {}
