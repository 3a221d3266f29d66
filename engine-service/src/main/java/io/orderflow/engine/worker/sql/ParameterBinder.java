package io.orderflow.engine.worker.sql;

import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * Binds JSON values to statement parameters. PostgreSQL receives strings untyped and coerces them
 * like quoted literals, so one variable can be used with a date, UUID, enum or numeric column.
 */
final class ParameterBinder {
  private final boolean postgres;

  /** The {@link Parameter#number} of each parameter that is bound as {@code varchar}. */
  private final Set<Integer> textParameters = new HashSet<>();

  private List<Parameter> lastBoundParameters = List.of();

  ParameterBinder(boolean postgres) {
    this.postgres = postgres;
  }

  /**
   * Binds {@code parameterIndex} as text from now on, for a parameter whose type cannot be
   * inferred, as in {@code ? is null}. Returns false if it already was text.
   */
  boolean declareAsText(int parameterIndex) {
    return parameterIndex >= 1
        && parameterIndex <= lastBoundParameters.size()
        && textParameters.add(lastBoundParameters.get(parameterIndex - 1).number());
  }

  void bindParameters(PreparedStatement statement, List<Parameter> parameters) throws SQLException {
    lastBoundParameters = parameters;
    for (int parameterIndex = 1; parameterIndex <= parameters.size(); parameterIndex++) {
      bindParameter(statement, parameterIndex, parameters.get(parameterIndex - 1));
    }
    if (postgres && parameters.stream().anyMatch(ParameterBinder::dependsOnType)) {
      bindForInferredTypes(statement, parameters);
    }
  }

  /**
   * Queries the parameter types from the server, and binds the values again in those types' syntax.
   */
  private void bindForInferredTypes(PreparedStatement statement, List<Parameter> parameters)
      throws SQLException {
    ParameterMetaData metadata = statement.getParameterMetaData();
    Map<String, ParameterType> typesByName = new HashMap<>();
    for (int parameterIndex = 1; parameterIndex <= parameters.size(); parameterIndex++) {
      Parameter parameter = parameters.get(parameterIndex - 1);
      if (dependsOnType(parameter)) {
        String typeName = metadata.getParameterTypeName(parameterIndex);
        ParameterType type = typesByName.get(typeName);
        if (type == null) {
          type = ParameterType.resolveName(statement.getConnection(), typeName);
          typesByName.put(typeName, type);
        }
        statement.setObject(
            parameterIndex,
            PostgresLiterals.formatParameter(parameter, type),
            getTextType(parameter));
      }
    }
  }

  private static boolean dependsOnType(Parameter parameter) {
    JsonNode value = parameter.value();
    return value.isString() || value.isContainer() || isUntypedScalar(parameter);
  }

  /**
   * Returns whether {@code parameter} is a record's number or boolean, which takes its column's
   * type.
   */
  private static boolean isUntypedScalar(Parameter parameter) {
    return parameter.origin() == Parameter.Origin.RECORD_FIELD
        && (parameter.value().isNumber() || parameter.value().isBoolean());
  }

  private int getTextType(Parameter parameter) {
    return postgres && !textParameters.contains(parameter.number()) ? Types.OTHER : Types.VARCHAR;
  }

  private void bindParameter(PreparedStatement statement, int parameterIndex, Parameter parameter)
      throws SQLException {
    JsonNode value = parameter.value();
    int textType = getTextType(parameter);
    if (!postgres && value.isContainer() && parameter.usage() == Parameter.Usage.IN_ITEM) {
      throw PostgresLiterals.createMismatchFailure(parameter, value, "varchar");
    }
    if (value.isNull()) {
      statement.setNull(parameterIndex, textType);
    } else if (postgres && isUntypedScalar(parameter)) {
      statement.setObject(parameterIndex, value.asString(), textType);
    } else if (value.isBoolean()) {
      statement.setBoolean(parameterIndex, value.booleanValue());
    } else if (value.isIntegralNumber() && value.canConvertToInt()) {
      statement.setInt(parameterIndex, value.intValue());
    } else if (value.isIntegralNumber() && value.canConvertToLong()) {
      statement.setLong(parameterIndex, value.longValue());
    } else if (value.isNumber()) {
      statement.setBigDecimal(parameterIndex, value.decimalValue());
    } else {
      statement.setObject(parameterIndex, formatValue(value), textType);
    }
  }

  private static String formatValue(JsonNode value) {
    return value.isString() ? value.stringValue() : value.toString();
  }
}
