package io.orderflow.engine.workflow.yaml;

import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Finds unquoted digit strings that lose a character when YAML reads them as numbers, such as the
 * postcode {@code 01234} or the phone number {@code +4930123456}. It is not part of {@link
 * YamlReader}, because stored versions with such a value must still compile.
 */
public final class AmbiguousNumbers {
  private static final Pattern LOSSY_NUMBER = Pattern.compile("[-+]?0\\d.*|\\+\\d{7,}");

  private AmbiguousNumbers() {}

  /** Returns an error for each such value in the valid YAML workflow {@code source}. */
  public static List<Diagnostic> findErrors(WorkflowSource source) {
    return WorkflowScalar.listScalars(source).stream()
        .filter(WorkflowScalar::literal)
        .flatMap(scalar ->
            findError(scalar.node()).stream()
                .map(message -> Diagnostic.of(source.fileName(), scalar.getPosition(), message)))
        .distinct()
        .toList();
  }

  static Optional<String> findError(YamlNode.Scalar scalar) {
    return Optional.of(scalar)
        .filter(_ -> LOSSY_NUMBER.matcher(scalar.text()).matches())
        .map(ScalarResolver::resolveScalar)
        .filter(JsonNode::isNumber)
        .map(number ->
            "YAML reads %1$s as the number %2$s. Write '%1$s' for the text, or %2$s for the number."
                .formatted(scalar.text(), number));
  }
}
