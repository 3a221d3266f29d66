package io.orderflow.engine.workflow.expression;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** Functions on lists: CEL's list and math extensions, and {@code sum}. */
final class ListFunctions {
  private static final int MAX_ARGUMENTS = 100;

  private ListFunctions() {}

  static void registerFunctions(FunctionRegistry registry) {
    registry.registerFunction("first", 1, 1, args -> requireNonEmptyList(args.getValue(0)).get(0));
    registry.registerFunction(
        "last",
        1,
        1,
        args -> requireNonEmptyList(args.getValue(0)).get(args.getValue(0).size() - 1));
    registry.registerFunction("slice", 3, 3, ListFunctions::sliceList);
    registry.registerFunction("reverse", 1, 1, ListFunctions::reverseListOrString);
    registry.registerFunction("flatten", 1, 1, ListFunctions::flattenList);
    registry.registerFunction("distinct", 1, 1, ListFunctions::removeDuplicates);
    registry.registerFunction(
        "sort", 1, 1, args -> sortByKeys(args.getList(0), args.getValue(0), args.context()));
    registry.registerFunction("sum", 1, 1, ListFunctions::computeSum);
    registry.registerFunction("lists.range", 1, 1, ListFunctions::createRange);
    for (String name : List.of("min", "math.least")) {
      registry.registerFunction(name, 1, MAX_ARGUMENTS, args -> findExtreme(args, false));
    }
    for (String name : List.of("max", "math.greatest")) {
      registry.registerFunction(name, 1, MAX_ARGUMENTS, args -> findExtreme(args, true));
    }
  }

  /** Sorts {@code items} by the corresponding {@code keys}. The sort is stable. */
  static JsonNode sortByKeys(JsonNode items, JsonNode keys, EvaluationContext context) {
    Comparator<Integer> byKey = createIndexComparator(List.copyOf(keys.values()), context);
    return JsonValues.createList(
        IntStream.range(0, items.size()).boxed().sorted(byKey).map(items::get));
  }

  private static JsonNode findExtreme(FunctionArguments args, boolean isMaximum) {
    List<JsonNode> values = List.copyOf(getMinMaxOperands(args));
    Comparator<Integer> byValue = createIndexComparator(values, args.context());
    List<Integer> indexes = IntStream.range(0, values.size()).boxed().toList();
    return values.get(Collections.min(indexes, isMaximum ? byValue.reversed() : byValue));
  }

  /**
   * Orders indexes by their {@code keys}. Strings count as times only if all keys are times of one
   * type, because a mix of chronological and lexicographic comparisons is not transitive.
   */
  private static Comparator<Integer> createIndexComparator(
      List<JsonNode> keys, EvaluationContext context) {
    List<JsonNode> times =
        keys.stream()
            .map(key -> TimeFunctions.parseStoredTime(key, context))
            .takeWhile(JsonNode::isPojo)
            .toList();
    boolean areAllTimes =
        times.size() == keys.size()
            && times.stream().map(JsonValues::getTypeName).distinct().count() == 1;
    List<JsonNode> sortKeys = areAllTimes ? times : keys;
    return (left, right) -> {
      context.consumeBudget(1);
      return JsonValues.compareExactTypes(sortKeys.get(left), sortKeys.get(right), context);
    };
  }

  private static JsonNode requireNonEmptyList(JsonNode value) {
    if (JsonValues.requireList(value).isEmpty()) {
      throw new EvaluationException("the list is empty");
    }
    return value;
  }

  private static Collection<JsonNode> getMinMaxOperands(FunctionArguments args) {
    return args.isPresent(1) ? args.values() : requireNonEmptyList(args.getValue(0)).values();
  }

  private static JsonNode sliceList(FunctionArguments args) {
    JsonNode list = JsonValues.requireList(args.getValue(0));
    int start = args.getPosition(1, 0, list.size());
    int end = args.getPosition(2, start, list.size());
    args.context().consumeBudget(end - start);
    return JsonValues.createList(IntStream.range(start, end).mapToObj(list::get));
  }

  private static JsonNode reverseListOrString(FunctionArguments args) {
    if (args.getValue(0).isString()) {
      return StringNode.valueOf(new StringBuilder(args.getString(0)).reverse().toString());
    }
    JsonNode list = args.getList(0);
    return JsonValues.createList(
        IntStream.rangeClosed(1, list.size()).mapToObj(i -> list.get(list.size() - i)));
  }

  private static JsonNode flattenList(FunctionArguments args) {
    JsonNode list = args.getList(0);
    list.forEach(item -> args.context().consumeBudget(item.size()));
    return JsonValues.createList(
        list.valueStream().flatMap(item -> item.isArray() ? item.valueStream() : Stream.of(item)));
  }

  private static JsonNode removeDuplicates(FunctionArguments args) {
    var seenKeys = new HashSet<String>();
    return JsonValues.createList(
        args.getList(0)
            .valueStream()
            .filter(item -> seenKeys.add(computeEqualityKey(item, 0, args.context()))));
  }

  /**
   * Returns a string that is the same for equal values, regardless of field order and trailing
   * zeros.
   */
  private static String computeEqualityKey(JsonNode item, int depth, EvaluationContext context) {
    JsonValues.checkDepth(depth);
    JsonNode value = TimeFunctions.parseStoredTime(item, context);
    String equalityKey =
        switch (value.getNodeType()) {
          case NUMBER -> DecimalArithmetic.formatCanonical(value);
          case ARRAY ->
              value
                  .valueStream()
                  .map(property -> computeEqualityKey(property, depth + 1, context))
                  .toList()
                  .toString();
          case OBJECT ->
              value
                  .propertyStream()
                  .map(property ->
                      StringNode.valueOf(property.getKey())
                          + computeEqualityKey(property.getValue(), depth + 1, context))
                  .sorted()
                  .collect(Collectors.joining(",", "{", "}"));
          case POJO -> JsonValues.describeValue(value);
          default -> value.toString();
        };
    context.consumeBudgetForChars(
        equalityKey.length()
            + (value.isNumber() ? 4L * DecimalArithmetic.estimateDigitCount(value) : 0));
    return equalityKey;
  }

  private static JsonNode computeSum(FunctionArguments args) {
    JsonNode sum = DecimalArithmetic.of(0);
    for (JsonNode item : args.getList(0)) {
      sum = DecimalArithmetic.add(sum, item, args.context());
    }
    return sum;
  }

  private static JsonNode createRange(FunctionArguments args) {
    int count = Math.max(0, args.getInt(0));
    args.context().consumeBudget(count);
    return JsonValues.createList(IntStream.range(0, count).mapToObj(DecimalArithmetic::of));
  }
}
