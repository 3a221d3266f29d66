package io.orderflow.engine.workflow.expression;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.StringNode;

/**
 * CEL's string functions, including its strings extension. Indexes are zero-based and count code
 * points.
 */
final class StringFunctions {
  private StringFunctions() {}

  static void registerFunctions(FunctionRegistry registry) {
    registry.registerFunction("contains", 2, 2, StringFunctions::contains);
    registry.registerFunction(
        "startsWith",
        2,
        2,
        args -> BooleanNode.valueOf(args.getString(0).startsWith(args.getString(1))));
    registry.registerFunction(
        "endsWith",
        2,
        2,
        args -> BooleanNode.valueOf(args.getString(0).endsWith(args.getString(1))));
    registry.registerFunction("lowerAscii", 1, 1, createStringFunction(Ascii::toLowerCase));
    registry.registerFunction("upperAscii", 1, 1, createStringFunction(Ascii::toUpperCase));
    registry.registerFunction(
        "lower", 1, 1, createPerCodePointFunction(text -> text.toLowerCase(Locale.ROOT)));
    registry.registerFunction(
        "upper", 1, 1, createPerCodePointFunction(text -> text.toUpperCase(Locale.ROOT)));
    registry.registerFunction(
        "trim", 1, 1, createStringFunction(CharMatcher.whitespace()::trimFrom));
    registry.registerFunction("indexOf", 2, 3, args -> findIndex(args, false));
    registry.registerFunction("lastIndexOf", 2, 3, args -> findIndex(args, true));
    registry.registerFunction("charAt", 2, 2, args -> extractSubstring(args, true));
    registry.registerFunction("substring", 2, 3, args -> extractSubstring(args, false));
    registry.registerFunction(
        "split",
        2,
        3,
        args ->
            JsonValues.createList(splitString(args, getLimit(args, 2)).map(StringNode::valueOf)));
    registry.registerFunction("replace", 3, 4, StringFunctions::replaceOccurrences);
    registry.registerFunction("join", 1, 2, StringFunctions::joinStrings);
  }

  static int countCodePoints(String text) {
    return text.codePointCount(0, text.length());
  }

  /** Compares by code point. {@link String#compareTo} puts U+10000 and above before U+E000. */
  static int compareCodePoints(String left, String right) {
    int commonLength = Math.min(left.length(), right.length());
    for (int i = 0; i < commonLength; i++) {
      if (left.charAt(i) != right.charAt(i)) {
        return Integer.compare(getSortRank(left.charAt(i)), getSortRank(right.charAt(i)));
      }
    }
    return Integer.compare(left.length(), right.length());
  }

  private static int getSortRank(char unit) {
    return Character.isSurrogate(unit) ? unit + Character.MIN_SUPPLEMENTARY_CODE_POINT : unit;
  }

  private static Function<FunctionArguments, JsonNode> createStringFunction(
      UnaryOperator<String> transform) {
    return args -> StringNode.valueOf(transform.apply(args.getString(0)));
  }

  /**
   * Applies {@code transform} to each code point separately. Java's case conversion takes quadratic
   * time on a long string with many ß or İ.
   */
  private static Function<FunctionArguments, JsonNode> createPerCodePointFunction(
      UnaryOperator<String> transform) {
    return args -> {
      String text = args.getString(0);
      args.context().consumeBudget(text.length());
      return StringNode.valueOf(
          text.codePoints()
              .mapToObj(Character::toString)
              .map(transform)
              .collect(Collectors.joining()));
    };
  }

  /**
   * Returns the second argument, and charges the budget for a worst-case search for it in {@code
   * text}.
   */
  private static String getSearchString(FunctionArguments args, String text) {
    String searchString = args.getString(1);
    args.context().consumeBudgetForChars((long) text.length() * searchString.length() / 16);
    return searchString;
  }

  private static JsonNode contains(FunctionArguments args) {
    if (args.getValue(0).isContainer()) {
      return BooleanNode.valueOf(
          JsonValues.contains(args.getValue(0), args.getValue(1), args.context()));
    }
    String text = args.getString(0);
    return BooleanNode.valueOf(text.contains(getSearchString(args, text)));
  }

  private static JsonNode findIndex(FunctionArguments args, boolean searchBackward) {
    String text = args.getString(0);
    String searchString = getSearchString(args, text);
    int fromIndex = searchBackward ? text.length() : 0;
    if (args.isPresent(2)) {
      fromIndex = text.offsetByCodePoints(0, args.getPosition(2, 0, countCodePoints(text)));
    }
    int matchIndex =
        searchBackward
            ? text.lastIndexOf(searchString, fromIndex)
            : text.indexOf(searchString, fromIndex);
    return DecimalArithmetic.of(matchIndex < 0 ? -1 : text.codePointCount(0, matchIndex));
  }

  private static JsonNode extractSubstring(FunctionArguments args, boolean oneCharacter) {
    String text = args.getString(0);
    int length = countCodePoints(text);
    int start = args.getPosition(1, 0, length);
    int end = args.isPresent(2) ? args.getPosition(2, start, length) : length;
    if (oneCharacter) {
      end = Math.min(start + 1, length);
    }
    return StringNode.valueOf(
        text.substring(text.offsetByCodePoints(0, start), text.offsetByCodePoints(0, end)));
  }

  /** Returns the limit argument at {@code index}. Absent or negative means unlimited. */
  private static long getLimit(FunctionArguments args, int index) {
    return args.isPresent(index) && args.getInt(index) >= 0
        ? args.getInt(index)
        : Integer.MAX_VALUE;
  }

  private static Stream<String> splitString(FunctionArguments args, long maxParts) {
    String text = args.getString(0);
    String separator = getSearchString(args, text);
    Stream<String> parts;
    if (maxParts == 0) {
      parts = Stream.empty();
    } else if (separator.isEmpty()) {
      int remainderStart =
          text.offsetByCodePoints(0, (int) Math.min(maxParts - 1, countCodePoints(text)));
      parts =
          Stream.concat(
              text.substring(0, remainderStart).codePoints().mapToObj(Character::toString),
              remainderStart < text.length()
                  ? Stream.of(text.substring(remainderStart))
                  : Stream.empty());
    } else {
      int limit = (int) Math.min(maxParts, Integer.MAX_VALUE);
      parts = Splitter.on(separator).limit(limit).splitToStream(text);
    }
    return parts.peek(_ -> args.context().consumeBudget(2));
  }

  private static JsonNode replaceOccurrences(FunctionArguments args) {
    if (args.getString(1).isEmpty()) {
      throw EvaluationException.createMismatch("some text to replace", args.getValue(1));
    }
    return joinStrings(splitString(args, getLimit(args, 3) + 1), args.getString(2), args.context());
  }

  private static JsonNode joinStrings(FunctionArguments args) {
    Stream<String> parts =
        args.getList(0).valueStream().map(item -> JsonValues.formatValue(item, args.context()));
    return joinStrings(parts, args.isPresent(1) ? args.getString(1) : "", args.context());
  }

  private static JsonNode joinStrings(
      Stream<String> parts, String separator, EvaluationContext context) {
    return StringNode.valueOf(
        parts
            .peek(_ -> context.consumeBudgetForChars(separator.length()))
            .collect(Collectors.joining(separator)));
  }
}
