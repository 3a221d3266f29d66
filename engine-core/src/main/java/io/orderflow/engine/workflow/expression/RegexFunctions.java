package io.orderflow.engine.workflow.expression;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.orderflow.common.message.Strings;
import java.util.List;
import tools.jackson.databind.node.BooleanNode;

/**
 * Regex matching with RE2, whose running time is proportional to input length times pattern size.
 */
final class RegexFunctions {
  private static final int MAX_PATTERN_LENGTH = 1000;
  private static final int MAX_ESTIMATED_SIZE = 200_000;
  private static final int MAX_PROGRAM_SIZE = 3000;
  private static final int COMPILE_COST_PER_CHAR = 200;
  private static final Pattern COUNTED_REPETITION =
      Pattern.compile("(\\)|\\\\E)?\\{(?:\\d+,)?(\\d+),?\\}");
  private static final Pattern CASE_INSENSITIVE_FLAG = Pattern.compile("\\(\\?[msU]*i");

  /**
   * Matches patterns that may contain U+1C80 to U+1C88, alone or in a range. RE2/J loops forever
   * when it case-folds them.
   */
  private static final Pattern UNSAFE_CASE_FOLDING =
      Pattern.compile("\\\\x\\{|[\\x{1C80}-\\x{1C88}]|[\\x00-\\x{1C7F}]-\\\\?[^\\x00-\\x{1C7F}]");

  private RegexFunctions() {}

  /**
   * Compiles a {@code matches} call. A literal {@code regex} is compiled once here, so its errors
   * are reported at compile time.
   */
  static ExpressionNode compileMatchesCall(ExpressionNode text, ExpressionNode regex) {
    Pattern constantPattern =
        regex instanceof ExpressionNode.Literal literal
            ? compilePattern(JsonValues.formatValue(literal.value()))
            : null;
    return context -> {
      var args =
          new FunctionArguments(List.of(text.evaluate(context), regex.evaluate(context)), context);
      Pattern pattern =
          constantPattern != null
              ? constantPattern
              : context
                  .getCompiledPatterns()
                  .computeIfAbsent(
                      args.getString(1), regexSource -> compilePattern(regexSource, context));
      String input = args.getString(0);
      context.consumeBudgetForChars(pattern.programSize() * (input.length() + 1L) / 2);
      return BooleanNode.valueOf(pattern.matcher(input).find());
    };
  }

  private static Pattern compilePattern(String regex, EvaluationContext context) {
    context.consumeBudget(
        (long) COMPILE_COST_PER_CHAR * Math.min(regex.length(), MAX_PATTERN_LENGTH));
    context.consumeBudget(
        (long)
            Math.min(
                estimateSize(Strings.truncate(regex, MAX_PATTERN_LENGTH)), MAX_ESTIMATED_SIZE));
    return compilePattern(regex);
  }

  private static Pattern compilePattern(String regex) {
    if (regex.length() > MAX_PATTERN_LENGTH || estimateSize(regex) > MAX_ESTIMATED_SIZE) {
      throw createTooLargeException(regex);
    }
    if (CASE_INSENSITIVE_FLAG.matcher(regex).find() && UNSAFE_CASE_FOLDING.matcher(regex).find()) {
      throw new EvaluationException(
          "(?i) cannot be used with the characters in "
              + Strings.quote(regex)
              + ". Match on lower() instead");
    }
    try {
      Pattern pattern = Pattern.compile(regex);
      if (pattern.programSize() > MAX_PROGRAM_SIZE) {
        throw createTooLargeException(regex);
      }
      return pattern;
    } catch (PatternSyntaxException e) {
      throw new EvaluationException(
          Strings.quote(regex) + " is not an RE2 pattern: " + e.getDescription());
    }
  }

  private static EvaluationException createTooLargeException(String regex) {
    return new EvaluationException(
        "the pattern " + Strings.quote(regex) + " is too large. Use fewer repeats");
  }

  /**
   * Estimates the program size of {@code regex}. RE2 expands each counted repetition, and
   * repetitions of groups multiply.
   */
  private static double estimateSize(String regex) {
    double groupRepeatProduct = 1;
    double maxAtomRepeat = 1;
    for (Matcher repetition = COUNTED_REPETITION.matcher(regex); repetition.find(); ) {
      double repeatCount = Math.max(1, Double.parseDouble(repetition.group(2)));
      if (repetition.group(1) != null) {
        groupRepeatProduct *= repeatCount;
      } else {
        maxAtomRepeat = Math.max(maxAtomRepeat, repeatCount);
      }
    }
    return regex.length() * groupRepeatProduct * maxAtomRepeat;
  }
}
