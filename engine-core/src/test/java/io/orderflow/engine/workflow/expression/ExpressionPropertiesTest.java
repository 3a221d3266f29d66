package io.orderflow.engine.workflow.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cel.common.CelException;
import dev.cel.parser.CelParser;
import dev.cel.parser.CelParserFactory;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeFactory;
import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.ExpressionException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

class ExpressionPropertiesTest {
  private final Random random = new Random(20_270_102);

  @Test
  void integersConditionsAndListsMatchReferenceRuntime() throws CelException {
    CelParser parser =
        CelParserFactory.standardCelParserBuilder()
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .build();
    CelRuntime referenceRuntime = CelRuntimeFactory.plannerRuntimeBuilder().build();
    int failureCount = 0;
    for (int i = 0; i < 1500; i++) {
      String source = expandGrammar(pickRandom("B", "N", "L"), 4);
      String expected;
      try {
        expected =
            Json.MAPPER.writeValueAsString(
                referenceRuntime
                    .createProgram(parser.parse(source).getAst())
                    .eval(Map.of("x", 3L)));
      } catch (CelEvaluationException _) {
        expected = "fails";
        failureCount++;
      }
      assertThat(evaluateToOutcome(source)).as(source).isEqualTo(expected);
    }
    assertThat(failureCount).isBetween(50, 1000);
  }

  @Test
  void sumsAndProductsOfDecimalsAreExact() {
    for (int i = 0; i < 1000; i++) {
      BigDecimal a = BigDecimal.valueOf(random.nextLong(), 1 + random.nextInt(12));
      BigDecimal b = BigDecimal.valueOf(random.nextInt(), random.nextInt(4));
      String source = "%1$s * %2$s + %1$s - %2$s".formatted(a.toPlainString(), b.toPlainString());
      assertThat(new BigDecimal(evaluateToOutcome(source)))
          .as(source)
          .isEqualByComparingTo(a.multiply(b).add(a).subtract(b));
    }
  }

  @Test
  void everyFunctionReturnsJsonOrThrowsExpressionError() {
    String[] values = {
      "0",
      "-1",
      "2",
      "2147483647",
      "-2147483648",
      "9223372036854775807",
      "0.5",
      "1e300",
      "1e-300",
      "''",
      "'a😀'",
      "'2027-01-31'",
      "'1h'",
      "'1e999999999'",
      "double('0e-999999999')",
      "double('1e2147483647')",
      "'('",
      "null",
      "true",
      "[]",
      "[1, 'a', [null]]",
      "[2, 1.5]",
      "{}",
      "{'a': 1}",
      "absent",
      "timestamp(0)",
      "timestamp(31556889864403199)",
      "duration('36000d')"
    };
    int successCount = 0;
    for (String template : listCallTemplates()) {
      for (int i = 0; i < 120; i++) {
        String outcome =
            evaluateToOutcome(
                template.formatted(
                    pickRandom(values),
                    pickRandom(values),
                    pickRandom(values),
                    pickRandom(values)));
        successCount += outcome.equals("fails") || outcome.equals("rejected") ? 0 : 1;
      }
    }
    assertThat(successCount).isGreaterThan(1000);
  }

  @Test
  @Timeout(120)
  void extremeVariablesGiveJsonOrAnExpressionException() {
    var expressions =
        new ArrayList<>(
            List.of(
                Expressions.compileTemplate("${a}-${b}"),
                Expressions.createList(
                    List.of(Expressions.compileCel("a"), Expressions.compileCel("b")))));
    for (String template : listCallTemplates()) {
      for (String first : List.of("a", "timestamp(a)", "duration(a)", "[a, b]")) {
        try {
          expressions.add(Expressions.compileCel(template.formatted(first, "b", "c", "d")));
        } catch (InvalidExpressionException e) {
          assertThat(e).hasMessageFindingMatch("takes|write it as");
        }
      }
    }
    int resultCount = 0;
    for (Expression expression : expressions) {
      for (JsonNode first : ExtremeValues.ALL) {
        var variables =
            Map.of(
                "a",
                first,
                "b",
                pickExtremeValue(),
                "c",
                pickExtremeValue(),
                "d",
                pickExtremeValue());
        try {
          assertThat(expression.evaluate(variables::get).isPojo()).isFalse();
          resultCount++;
        } catch (ExpressionException e) {
          assertThat(e.getMessage()).hasSizeLessThan(500);
        } catch (RuntimeException | StackOverflowError e) {
          throw new AssertionError(
              expression.source() + " with a = " + Json.describeValue(first), e);
        }
      }
    }
    assertThat(resultCount).isGreaterThan(2000);
  }

  @Test
  void comparingADeeplyNestedComputedValueFailsWithoutStackOverflow() {
    String nested = "[1]" + (".map(x, " + "[".repeat(40) + "x" + "]".repeat(40) + ")").repeat(45);
    assertThat(evaluateToOutcome(nested + ".map(x, x == x)")).isEqualTo("fails");
    assertThat(evaluateToOutcome(nested + ".distinct().size()")).isEqualTo("fails");
  }

  @Test
  void storedTimestampsCompareChronologicallyAtAnyPrecisionAndOffset() {
    Expression comparison =
        Expressions.compileCel("[a < b, a == b, [a, b].sort()[0] == min(a, b)]");
    for (int i = 0; i < 1000; i++) {
      OffsetDateTime first = pickTime();
      OffsetDateTime second = pickTime();
      var variables = Json.createObject().put("a", first.toString()).put("b", second.toString());
      assertThat(comparison.evaluate(variables::get))
          .as(variables.toString())
          .hasToString("[%s,%s,true]".formatted(first.isBefore(second), first.isEqual(second)));
    }
  }

  private OffsetDateTime pickTime() {
    return Instant.ofEpochMilli(1_800_000_000_000L + 500L * random.nextInt(5))
        .atOffset(ZoneOffset.ofHours(random.nextInt(3) - 1));
  }

  private JsonNode pickExtremeValue() {
    return ExtremeValues.ALL.get(random.nextInt(ExtremeValues.ALL.size()));
  }

  /** Lists a format string for each operator, and for each function with 1 to 4 arguments. */
  private static List<String> listCallTemplates() {
    var templates =
        new ArrayList<>(
            List.of(
                "%s[%s]",
                "%s.a",
                "-(%s)",
                "!%s",
                "%s ? %s : %s",
                "%s.sortBy(i, i)",
                "[%s, %s, %s].distinct()"));
    Stream.of("+", "-", "*", "/", "%%", "<", "==", "in", "&&")
        .forEach(fragment -> templates.add("(%s) " + fragment + " (%s)"));
    for (String name : FunctionRegistry.getFunctionNames()) {
      Stream.of("(%s)", "(%s, %s)", "(%s, %s, %s)", "(%s, %s, %s, %s)")
          .forEach(fragment -> templates.add(name + fragment));
    }
    return templates;
  }

  @Test
  void randomTextCompilesAsTemplateOrIsRejected() {
    int acceptedCount = 0;
    for (int i = 0; i < 10_000; i++) {
      String text =
          Stream.generate(() ->
                  pickRandom(
                      "${", "${", "}", "}", "$", "{", "'", "\"", "\\", "r", "x", "1", ".", "e", "-",
                      "?", "[", "]", "😀", "\n", "//"))
              .limit(random.nextInt(9))
              .collect(Collectors.joining());
      try {
        assertThat(Expressions.compileTemplate(text).source()).isNotNull();
        acceptedCount++;
      } catch (InvalidExpressionException e) {
        assertThat(e).hasMessageStartingWith("cannot read the expression");
      }
    }
    assertThat(acceptedCount).isBetween(1000, 9000);
  }

  private static String evaluateToOutcome(String source) {
    try {
      JsonNode value =
          Expressions.compileCel(source)
              .evaluate(name -> name.equals("x") ? DecimalArithmetic.of(3) : null);
      assertThat(value.isPojo() || value.isMissingNode()).as(source).isFalse();
      return value.toString();
    } catch (InvalidExpressionException _) {
      return "rejected";
    } catch (ExpressionException _) {
      return "fails";
    } catch (RuntimeException e) {
      throw new AssertionError(source, e);
    }
  }

  /**
   * Recursively replaces each B, N and L in {@code template} with a random boolean, number and list
   * expression.
   */
  private String expandGrammar(String template, int depth) {
    return Pattern.compile("[BNL]")
        .matcher(template)
        .replaceAll(match ->
            "("
                + expandGrammar(
                    depth == 0 ? pickTerminal(match.group()) : pickProduction(match.group()),
                    depth - 1)
                + ")");
  }

  private String pickTerminal(String symbol) {
    return switch (symbol) {
      case "B" -> pickRandom("true", "false");
      case "N" -> pickRandom("0", "1", "2", "-2", "x", "x");
      default -> pickRandom("[]", "[x]", "[1, 2, 0]", "[1, 2, 0]");
    };
  }

  private String pickProduction(String symbol) {
    return switch (symbol) {
      case "B" ->
          pickRandom(
              "B && B",
              "B || B",
              "!B",
              "N < N",
              "N == N",
              "L != L",
              "N in L",
              "L.all(x, B)",
              "L.exists(x, B)",
              "L.exists_one(x, B)");
      case "N" ->
          pickRandom("N + N", "N - N", "N * N", "N % N", "-N", "size(L)", "L[N]", "B ? N : N", "x");
      default -> pickRandom("L + L", "[N, N]", "L.map(x, N)", "L.filter(x, B)", "L.map(x, B, N)");
    };
  }

  private String pickRandom(String... options) {
    return options[random.nextInt(options.length)];
  }
}
