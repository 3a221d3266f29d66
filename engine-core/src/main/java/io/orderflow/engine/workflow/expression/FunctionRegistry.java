package io.orderflow.engine.workflow.expression;

import com.google.common.base.Ascii;
import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.StringNode;

/**
 * The registry of built-in functions. Each can be called as {@code f(a, b)} or as {@code a.f(b)}.
 */
final class FunctionRegistry {
  private record FunctionDefinition(
      int minArgs, int maxArgs, Function<FunctionArguments, JsonNode> body) {}

  private static final FunctionRegistry INSTANCE = new FunctionRegistry();

  private final Map<String, FunctionDefinition> definitions = new TreeMap<>();

  private FunctionRegistry() {
    registerFunction("size", 1, 1, FunctionRegistry::computeSize);
    registerFunction(
        "type", 1, 1, args -> StringNode.valueOf(JsonValues.getTypeName(args.getValue(0))));
    registerFunction("dyn", 1, 1, args -> args.getValue(0));
    registerFunction("string", 1, 1, FunctionRegistry::convertToString);
    registerFunction("bool", 1, 1, FunctionRegistry::convertToBoolean);
    registerFunction("double", 1, 1, FunctionRegistry::convertToNumber);
    registerFunction("int", 1, 1, FunctionRegistry::convertToInt);
    registerMathFunction(
        "abs", 1, args -> DecimalArithmetic.computeAbsoluteValue(args.getValue(0), args.context()));
    registerMathFunction("round", 2, args -> roundNumber(args, RoundingMode.HALF_UP));
    registerMathFunction("ceil", 2, args -> roundNumber(args, RoundingMode.CEILING));
    registerMathFunction("floor", 2, args -> roundNumber(args, RoundingMode.FLOOR));
    registerMathFunction("trunc", 2, args -> roundNumber(args, RoundingMode.DOWN));
    StringFunctions.registerFunctions(this);
    ListFunctions.registerFunctions(this);
    TimeFunctions.registerFunctions(this);
  }

  /** Registers a function that takes {@code minArgs} to {@code maxArgs} arguments. */
  void registerFunction(
      String name, int minArgs, int maxArgs, Function<FunctionArguments, JsonNode> body) {
    definitions.put(name, new FunctionDefinition(minArgs, maxArgs, body));
  }

  private void registerMathFunction(
      String name, int maxArgs, Function<FunctionArguments, JsonNode> body) {
    registerFunction(name, 1, maxArgs, body);
    registerFunction("math." + name, 1, maxArgs, body);
  }

  static boolean isDefined(String name) {
    return INSTANCE.definitions.containsKey(name);
  }

  static ExpressionNode compileCall(String name, List<ExpressionNode> args) {
    if (name.equals("has") || name.equals("hasValue")) {
      checkArgumentCount(name, args, 1, 1);
      return context -> BooleanNode.valueOf(args.get(0).findValue(context) != null);
    }
    if (name.equals("orValue")) {
      checkArgumentCount(name, args, 2, 2);
      return context -> {
        JsonNode value = args.get(0).findValue(context);
        return value == null || value.isNull() ? args.get(1).evaluate(context) : value;
      };
    }
    if (name.equals("matches")) {
      checkArgumentCount(name, args, 2, 2);
      return RegexFunctions.compileMatchesCall(args.get(0), args.get(1));
    }
    FunctionDefinition function = INSTANCE.definitions.get(name);
    if (function == null) {
      throw createUnknownFunctionException(name);
    }
    checkArgumentCount(name, args, function.minArgs(), function.maxArgs());
    return context -> {
      var values = new ArrayList<JsonNode>(args.size());
      args.forEach(arg -> values.add(arg.evaluate(context)));
      return function.body().apply(new FunctionArguments(values, context));
    };
  }

  static List<String> getFunctionNames() {
    var functionNames = new ArrayList<>(List.of("has", "orValue", "matches"));
    functionNames.addAll(ComprehensionCompiler.MACRO_NAMES);
    functionNames.addAll(INSTANCE.definitions.keySet());
    return functionNames;
  }

  private static EvaluationException createUnknownFunctionException(String name) {
    List<String> functionNames = getFunctionNames();
    String suggestion =
        SpellingSuggester.findClosestMatch(name, functionNames)
            .map(match -> "Did you mean '" + match + "'?")
            .orElse("Functions: " + String.join(", ", functionNames) + ".");
    return new EvaluationException(
        "there is no function " + Strings.quote(name) + ". " + suggestion);
  }

  private static void checkArgumentCount(
      String name, List<ExpressionNode> args, int minArgs, int maxArgs) {
    if (args.size() < minArgs || args.size() > maxArgs) {
      throw new EvaluationException(
          "'%s' takes %s, counting a value before the dot, but has %d."
              .formatted(
                  name,
                  maxArgs == 1
                      ? "1 argument"
                      : (minArgs == maxArgs ? "" : minArgs + " to ") + maxArgs + " arguments",
                  args.size()));
    }
  }

  private static JsonNode computeSize(FunctionArguments args) {
    JsonNode value = args.getValue(0);
    if (!value.isContainer() && !value.isString()) {
      throw EvaluationException.createMismatch("a list, an object or text", value);
    }
    return DecimalArithmetic.of(
        value.isContainer() ? value.size() : StringFunctions.countCodePoints(args.getString(0)));
  }

  /** Formats a duration in seconds, as CEL specifies, and any other value as a template does. */
  private static JsonNode convertToString(FunctionArguments args) {
    JsonNode value = args.getValue(0);
    return StringNode.valueOf(
        TimeFunctions.isDuration(value)
            ? TimeFunctions.toSeconds(value).toPlainString() + "s"
            : JsonValues.formatValue(value, args.context()));
  }

  /** Truncates a number toward zero. A string must hold an integer, as CEL specifies. */
  private static JsonNode convertToInt(FunctionArguments args) {
    JsonNode value = args.getValue(0);
    JsonNode number = convertToNumber(args);
    if (value.isString() && !number.isIntegralNumber()) {
      throw EvaluationException.createMismatch(
          "an integer (int(double(text)) drops a fraction)", value);
    }
    boolean isTimestamp = value.isPojo() && !TimeFunctions.isDuration(value);
    return DecimalArithmetic.round(
        number, 0, isTimestamp ? RoundingMode.FLOOR : RoundingMode.DOWN, args.context());
  }

  private static JsonNode convertToBoolean(FunctionArguments args) {
    return switch (Ascii.toLowerCase(JsonValues.formatValue(args.getValue(0), args.context()))) {
      case "true", "t", "1" -> BooleanNode.TRUE;
      case "false", "f", "0" -> BooleanNode.FALSE;
      default -> throw EvaluationException.createMismatch("true or false", args.getValue(0));
    };
  }

  private static JsonNode convertToNumber(FunctionArguments args) {
    JsonNode value = args.getValue(0);
    if (value.isString()) {
      return DecimalArithmetic.parseNumber(args.getString(0));
    }
    if (!value.isNumber() && !value.isPojo()) {
      throw EvaluationException.createMismatch("a number or its text", value);
    }
    return value.isPojo() ? DecimalArithmetic.toNumberNode(TimeFunctions.toSeconds(value)) : value;
  }

  private static JsonNode roundNumber(FunctionArguments args, RoundingMode mode) {
    return DecimalArithmetic.round(
        args.getValue(0), args.isPresent(1) ? args.getInt(1) : 0, mode, args.context());
  }
}
