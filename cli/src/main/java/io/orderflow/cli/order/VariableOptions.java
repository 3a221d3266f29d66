package io.orderflow.cli.order;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** The {@code --var} and {@code --variables} options. */
final class VariableOptions {
  /**
   * Excludes numbers with a leading zero or an exponent, so that codes such as 01234 and 12E3 stay
   * strings.
   */
  private static final Pattern JSON_VALUE =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?|true|false|null|[\"\\[{].*", Pattern.DOTALL);

  @Spec private CommandSpec spec;

  @Option(
      names = "--var",
      paramLabel = "NAME=VALUE",
      description =
          "A variable; a.b=1 sets a field. 19.99, true, null, [..], {..} and \"..\" are JSON, all else is text.")
  private List<String> assignments = new ArrayList<>();

  @Option(names = "--variables", paramLabel = "JSON", description = "Variables as one JSON object.")
  private @Nullable String variablesJson;

  boolean isEmpty() {
    return variablesJson == null && assignments.isEmpty();
  }

  @Nullable ObjectNode parseVariables() {
    return parseVariables(Set.of());
  }

  /**
   * Parses the options, or returns null if neither was given. The {@code --var} values of {@code
   * stringVariableNames} are never parsed as JSON.
   */
  @Nullable ObjectNode parseVariables(Set<String> stringVariableNames) {
    if (isEmpty()) {
      return null;
    }
    JsonNode baseValue =
        variablesJson == null ? Json.createObject() : parseJson("--variables", variablesJson);
    if (!(baseValue instanceof ObjectNode variables)) {
      throw createUsageError(
          "--variables must be a JSON object, but is " + Json.describeValue(baseValue) + ".");
    }
    for (String assignment : assignments) {
      String[] nameAndValue = assignment.split("=", 2);
      List<String> path = List.of(nameAndValue[0].split("\\.", -1));
      if (nameAndValue.length < 2 || path.contains("")) {
        throw createUsageError(
            "--var must be NAME=VALUE, but is " + Strings.quote(assignment) + ".");
      }
      boolean isJson =
          !stringVariableNames.contains(nameAndValue[0])
              && JSON_VALUE.matcher(nameAndValue[1]).matches();
      setAtPath(
          variables,
          path,
          isJson
              ? parseJson("--var " + nameAndValue[0], nameAndValue[1])
              : StringNode.valueOf(nameAndValue[1]));
    }
    return variables;
  }

  private void setAtPath(ObjectNode variables, List<String> path, JsonNode value) {
    ObjectNode parent = variables;
    for (String name : path.subList(0, path.size() - 1)) {
      if (parent.hasNonNull(name) && !parent.get(name).isObject()) {
        throw createUsageError(
            "--var sets a field of " + Strings.quote(name) + ", which is not an object.");
      }
      parent = parent.withObjectProperty(name);
    }
    parent.set(path.getLast(), value);
  }

  private JsonNode parseJson(String optionName, String text) {
    try {
      return Json.MAPPER
          .reader()
          .with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
          .readTree(text);
    } catch (JacksonException e) {
      throw createUsageError(optionName + " is not valid JSON: " + Json.describeParseError(e));
    }
  }

  private ParameterException createUsageError(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
