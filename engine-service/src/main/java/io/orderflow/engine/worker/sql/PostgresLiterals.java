package io.orderflow.engine.worker.sql;

import static java.util.stream.Collectors.joining;

import io.orderflow.client.JobFailedException;
import io.orderflow.engine.worker.sql.Parameter.Origin;
import io.orderflow.engine.worker.sql.Parameter.Usage;
import java.util.Base64;
import java.util.HexFormat;
import tools.jackson.databind.JsonNode;

/**
 * Formats a value in the input syntax of a PostgreSQL type. It rejects a value that the server
 * would accept with another meaning.
 */
final class PostgresLiterals {
  private static final String HEX_PREFIX = "\\x";

  private PostgresLiterals() {}

  static String formatParameter(Parameter parameter, ParameterType type) {
    JsonNode value = parameter.value();
    if (type.isArray() && value.isArray()) {
      return formatArray(parameter, value, type);
    }
    if (value.isString()) {
      return type.isArray() ? value.stringValue() : formatText(parameter, value, type);
    }
    if (!value.isContainer()) {
      return value.asString();
    }
    // Compared as JSON text, a list matches no row, so `<>` and `not in` would match every row.
    boolean acceptsJsonText =
        switch (parameter.usage()) {
          case COLUMN_VALUE, NULL_TEST -> true;
          case IN_ITEM -> false;
          case OTHER -> value.isObject();
        };
    if (type.isArray() || !(type.isJson() || acceptsJsonText)) {
      throw createMismatchFailure(parameter, value, type.baseName() + (type.isArray() ? "[]" : ""));
    }
    return value.toString();
  }

  /** Returns the failure for a list or an object where the statement takes {@code typeName}. */
  static JobFailedException createMismatchFailure(
      Parameter parameter, JsonNode value, String typeName) {
    boolean isElement = parameter.usage() == Usage.IN_ITEM || !value.equals(parameter.value());
    return createFailure(
        parameter,
        "has %s where the statement takes a value of type %s. %s"
            .formatted(
                value.isArray() ? "a list" : "an object",
                typeName,
                isElement
                    ? "Give a list of plain values, such as the result of 'as: column'."
                    : "Write in (${x}) for a list's elements, or '${x}' for JSON text."));
  }

  private static String formatText(Parameter parameter, JsonNode value, ParameterType type) {
    String text = value.stringValue();
    if (type.isBinary()) {
      return formatBinary(parameter, text);
    }
    if (type.isJson() && parameter.origin() != Origin.QUOTED_LITERAL) {
      String stripped = text.stripLeading();
      return stripped.startsWith("{") || stripped.startsWith("[") ? text : value.toString();
    }
    return text;
  }

  /**
   * Formats {@code text} as {@code bytea}. Only a record field is decoded as Base64, because a
   * string such as {@code abcd} is both Base64 and plain text.
   */
  private static String formatBinary(Parameter parameter, String text) {
    if (text.isEmpty() || text.startsWith(HEX_PREFIX)) {
      return text;
    }
    if (parameter.origin() != Origin.RECORD_FIELD) {
      throw createFailure(
          parameter,
          "is text where the statement takes bytea. Write decode(${x}, 'base64') for a value that"
              + " was read from a binary column, or convert_to(${x}, 'UTF8') for the text's bytes.");
    }
    try {
      return HEX_PREFIX + HexFormat.of().formatHex(Base64.getDecoder().decode(text));
    } catch (IllegalArgumentException _) {
      throw createFailure(parameter, "is written to a bytea column, but is not Base64.");
    }
  }

  private static String formatArray(Parameter parameter, JsonNode list, ParameterType type) {
    return list.valueStream()
        .map(element -> formatElement(parameter, element, type))
        .collect(joining(type.baseName().equals("box") ? ";" : ",", "{", "}"));
  }

  private static String formatElement(Parameter parameter, JsonNode element, ParameterType type) {
    if (element.isNull()) {
      return "NULL";
    }
    if (element.isArray() && !type.isJson()) {
      return formatArray(parameter, element, type);
    }
    if (element.isObject() && !type.isJson()) {
      throw createMismatchFailure(parameter, element, type.baseName());
    }
    String text = element.isString() && !type.isJson() ? element.stringValue() : element.toString();
    String literal = type.isBinary() ? formatBinary(parameter, text) : text;
    return '"' + literal.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static JobFailedException createFailure(Parameter parameter, String problem) {
    return JobFailedException.nonRetryable(
        SqlExceptionTranslator.SQL_ERROR, "Parameter " + parameter.number() + " " + problem);
  }
}
