package io.orderflow.common.message;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/**
 * Describes why JSON could not be read. Jackson's messages name its features and Java classes,
 * which a sender cannot change, so none of them is passed on.
 */
final class JsonErrorFormatter {
  /** Maps the start of a Jackson message to {@code template}, where %s is the first group. */
  private record Rule(Pattern pattern, String template) {
    Rule(String regex, String template) {
      this(Pattern.compile(regex, Pattern.DOTALL), template);
    }
  }

  private static final String LIMIT = " \\(\\d+\\) exceeds the maximum allowed \\((\\d+)";
  private static final String CHARACTER = "Unexpected character \\('";

  /** The first match applies. Jackson reports most syntax errors with one exception class. */
  private static final List<Rule> RULES =
      List.of(
          new Rule("Document nesting depth" + LIMIT, "Values are nested more than %s levels deep."),
          new Rule("Number value length" + LIMIT, "A number has more than %s digits."),
          new Rule("Name length" + LIMIT, "A key has more than %s characters."),
          new Rule("String value length" + LIMIT, "A string has more than %s characters."),
          new Rule(
              "Non-standard token '([^']*)'", "%s is not a JSON number. Use null or a string."),
          new Rule("Duplicate [\\w ]+ ['\"](.*)['\"]", "Duplicate key '%s' in one object."),
          new Rule("Trailing token", "More content follows the end of the value."),
          new Rule("No content", "There is no value."),
          new Rule("Unexpected end-of-input", "The input ends before the value is complete."),
          new Rule("Unexpected close marker '(.)'", "'%s' has no matching opening bracket."),
          new Rule(
              "Unrecognized token '([^']*)'", "'%s' is not a value. A string needs double quotes."),
          new Rule("Unrecognized character escape", "A string has an invalid escape sequence."),
          new Rule(
              "Illegal [\\w ]*character .*?code (\\d+)",
              "The control character with code %s must be escaped, inside a string."),
          new Rule("Invalid UTF-", "The input is not valid UTF-8."),
          new Rule("Invalid numeric value: Leading zero", "A number must not have leading zeros."),
          new Rule("(?:Broken|Unexpected low) surrogate", "A key holds half of a surrogate pair."),
          new Rule(CHARACTER + "[/#]'", "JSON does not allow comments."),
          new Rule(CHARACTER + "''", "Keys and strings need double quotes, not single quotes."),
          new Rule(
              CHARACTER + "([]}])'",
              "A key or a value is missing before '%s'. JSON does not allow a trailing comma."),
          new Rule(CHARACTER + ".*(?:numeric value|Decimal point)", "A number is malformed."),
          new Rule(CHARACTER + ".*double-quote to start", "A key needs double quotes."),
          new Rule(CHARACTER + ".*expecting comma", "A comma or a closing bracket is missing."),
          new Rule(CHARACTER + ".*expecting a colon", "A colon is missing after a key."),
          new Rule(CHARACTER + "([^\\p{Cs}])'", "The character '%s' is not valid here."));

  private JsonErrorFormatter() {}

  static String formatReason(JacksonException failure) {
    if (failure.getCause() instanceof NumberFormatException) {
      return "A number is out of range.";
    }
    if (failure instanceof UnrecognizedPropertyException) {
      return "There is no field " + formatPath(failure) + ".";
    }
    String original = requireNonNullElse(failure.getOriginalMessage(), "");
    for (Rule rule : RULES) {
      Matcher match = rule.pattern().matcher(original);
      if (match.lookingAt()) {
        return match.groupCount() == 0
            ? rule.template()
            : rule.template().replace("%s", Strings.truncate(match.group(1), 80));
      }
    }
    return failure.getPath().isEmpty()
        ? "The value has an invalid syntax or type."
        : "The field " + formatPath(failure) + " is missing, or has an invalid type or value.";
  }

  private static String formatPath(JacksonException failure) {
    return Strings.quote(
        failure.getPath().stream()
            .map(it -> requireNonNullElse(it.getPropertyName(), String.valueOf(it.getIndex())))
            .collect(joining(".")));
  }
}
