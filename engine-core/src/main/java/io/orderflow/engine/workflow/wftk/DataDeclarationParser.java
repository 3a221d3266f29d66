package io.orderflow.engine.workflow.wftk;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TaskField;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.ExpressionException;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.CompositeExpression;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.expression.Expressions;
import io.orderflow.engine.workflow.wftk.DataDeclaration.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses and validates the attributes of a {@code <data>} element. */
final class DataDeclarationParser {
  private static final String DATABASE_PREFIX = "database:";
  private static final Pattern SELECT_PATTERN =
      Pattern.compile("(?is)[\\s(]*+(select\\b|with\\b|--|/\\*).*");
  private static final Map<String, TaskField.Type> TYPES_BY_NAME =
      new TreeMap<>(
          Map.of(
              "text", TaskField.Type.TEXT,
              "string", TaskField.Type.TEXT,
              "number", TaskField.Type.NUMBER,
              "integer", TaskField.Type.INTEGER,
              "boolean", TaskField.Type.BOOLEAN,
              "date", TaskField.Type.DATE,
              "list", TaskField.Type.LIST,
              "record", TaskField.Type.OBJECT,
              "sql", TaskField.Type.LIST));

  private final WorkflowBuilder builder;
  private final ReferenceResolver referenceResolver;

  DataDeclarationParser(WorkflowBuilder builder, ReferenceResolver referenceResolver) {
    this.builder = builder;
    this.referenceResolver = referenceResolver;
  }

  static boolean isRecord(XmlElement element) {
    return element.getStrippedAttribute("storage").startsWith(DATABASE_PREFIX);
  }

  /**
   * Parses {@code element}. {@code declaredTypeLookup} returns the type from an earlier declaration
   * of the same path.
   */
  DataDeclaration parseDeclaration(
      XmlElement element, Function<VariablePath, TaskField.Type> declaredTypeLookup) {
    VariablePath path =
        referenceResolver.resolvePath(element.getStrippedAttribute("name"), element::position);
    Kind kind = parseKind(element);
    TaskField.Type type =
        element.getStrippedAttribute("type").isEmpty()
            ? declaredTypeLookup.apply(path)
            : parseType(element);
    validateAttributeCombination(element, kind, path, type);
    XmlAttribute sql = element.findAttribute(kind == Kind.LIVE_QUERY ? "query" : "storage");
    boolean isQuery = kind == Kind.QUERY || kind == Kind.LIVE_QUERY;
    String database =
        kind == Kind.RECORD
            ? element.getStrippedAttribute("storage").substring(DATABASE_PREFIX.length()).strip()
            : element.getStrippedAttribute("database");
    return new DataDeclaration(
        element.position(),
        path,
        kind,
        kind == Kind.RECORD ? TaskField.Type.OBJECT : isQuery ? TaskField.Type.LIST : type,
        kind == Kind.LIVE_QUERY || parseReadOnly(element),
        database.isEmpty() ? BuiltinJobs.DEFAULT_DATASOURCE : database,
        isQuery && sql != null ? referenceResolver.compileSqlStatement(sql) : null,
        kind == Kind.PLAIN ? parseValue(element, type) : null);
  }

  private Kind parseKind(XmlElement element) {
    XmlAttribute storage = element.findAttribute("storage");
    if (element.findAttribute("query") != null) {
      return Kind.LIVE_QUERY;
    } else if (storage == null) {
      return Kind.PLAIN;
    } else if (isRecord(element)) {
      return Kind.RECORD;
    } else if (SELECT_PATTERN.matcher(storage.value()).matches()) {
      return Kind.QUERY;
    }
    builder.reportError(
        storage.startPosition(),
        "the storage %s is not supported. Use 'select …' or 'database:SOURCE'."
            .formatted(Strings.quote(storage.value())));
    return Kind.PLAIN;
  }

  private void validateAttributeCombination(
      XmlElement element, Kind kind, VariablePath path, TaskField.Type type) {
    long valueSourceCount =
        Stream.of("value", "storage", "query").filter(element.attributes()::containsKey).count();
    String errorMessage = null;
    if (valueSourceCount + (element.text().isBlank() ? 0 : 1) > 1) {
      errorMessage = "<data> takes only one of 'value', 'storage', 'query' and a text of its own.";
    } else if (element.getStrippedAttribute("type").equalsIgnoreCase("sql")
        && kind != Kind.LIVE_QUERY) {
      errorMessage = "data of type 'sql' needs the attribute 'query'.";
    } else if (element.findAttribute("database") != null
        && (kind == Kind.PLAIN || kind == Kind.RECORD)) {
      errorMessage = "'database' belongs to a query. A record has storage=\"database:SOURCE\".";
    } else if (kind == Kind.RECORD && type != TaskField.Type.OBJECT && type != TaskField.Type.ANY) {
      errorMessage = "the storage 'database:…' is supported only for data of type 'record'.";
    } else if (kind != Kind.PLAIN && path.names().size() > 1) {
      errorMessage =
          "a record or a query needs a name without a dot, not "
              + Strings.quote(path.toString())
              + ".";
    }
    if (errorMessage != null) {
      builder.reportError(element.position(), errorMessage);
    }
  }

  private TaskField.Type parseType(XmlElement element) {
    TaskField.Type type =
        TYPES_BY_NAME.get(element.getStrippedAttribute("type").toLowerCase(Locale.ROOT));
    if (type == null) {
      builder.reportError(
          element.getRequiredAttribute("type").startPosition(),
          "the data type %s is not supported. %s"
              .formatted(
                  Strings.quote(element.getStrippedAttribute("type")),
                  SpellingSuggester.formatSuggestion(
                      element.getStrippedAttribute("type"), TYPES_BY_NAME.keySet(), "Types")));
    }
    return requireNonNullElse(type, TaskField.Type.ANY);
  }

  private boolean parseReadOnly(XmlElement element) {
    XmlAttribute readOnly = element.findAttribute("readonly");
    if (readOnly == null) {
      return false;
    }
    Optional<Boolean> parsedValue = ScalarConverter.parseBoolean(readOnly.value());
    if (parsedValue.isEmpty()) {
      builder.reportError(
          readOnly.startPosition(),
          "'readonly' is yes or no, not " + Strings.quote(readOnly.value()) + ".");
    }
    return parsedValue.orElse(true);
  }

  private @Nullable Expression parseValue(XmlElement element, TaskField.Type type) {
    XmlAttribute attribute = element.findAttribute("value");
    if (attribute == null && element.text().isBlank()) {
      return null;
    }
    Expression untypedValue =
        attribute == null
            ? referenceResolver.compileTemplate(element.getDedentedText(), element.position())
            : type == TaskField.Type.LIST
                ? referenceResolver.compileList(attribute)
                : referenceResolver.compileTemplate(attribute.value(), attribute.startPosition());
    var value =
        new CompositeExpression(
            untypedValue.source(),
            List.of(untypedValue),
            values ->
                ScalarConverter.convertToType(untypedValue.source(), values.getFirst(), type));
    try {
      return value.referencedPaths().isEmpty()
          ? Expressions.createConstant(value.evaluate(_ -> null))
          : value;
    } catch (ExpressionException e) {
      builder.reportError(element.position(), e.getMessage() + ".");
      return null;
    }
  }
}
