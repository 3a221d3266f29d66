package io.orderflow.engine.workflow.wftk;

import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import java.util.Set;
import java.util.TreeSet;

/**
 * Validates role names against the roles that a file declares. A misspelled role would create a
 * task that no user sees.
 */
final class RoleValidator {
  private final WorkflowBuilder builder;
  private final Set<String> declaredRoles = new TreeSet<>();

  RoleValidator(WorkflowBuilder builder, XmlElement workflow) {
    this.builder = builder;
    workflow.children().stream()
        .filter(child -> child.hasTag("role"))
        .forEach(child -> declaredRoles.add(child.getStrippedAttribute("name")));
  }

  /**
   * Reports an error if {@code attributeName} holds an undeclared role. A file that declares no
   * roles may use any.
   */
  void validateRole(XmlElement element, String attributeName) {
    String role = element.getStrippedAttribute(attributeName);
    boolean isLiteral = !role.isEmpty() && !role.contains("${");
    if (isLiteral
        && !declaredRoles.isEmpty()
        && !declaredRoles.contains(role)
        && !builder.isErrorLimitReached()) {
      builder.reportError(
          element.position(),
          "no <role> is called %s. %s"
              .formatted(
                  Strings.quote(role),
                  SpellingSuggester.formatSuggestion(role, declaredRoles, "Roles")));
    }
  }
}
