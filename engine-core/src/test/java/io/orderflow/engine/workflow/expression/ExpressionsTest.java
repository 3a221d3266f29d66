package io.orderflow.engine.workflow.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.ExpressionException;
import io.orderflow.engine.workflow.VariablePath;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class ExpressionsTest {
  private static final JsonNode VARIABLES =
      Json.MAPPER.readTree(
          """
          {"price": 19.99, "big": 9007199254740993, "huge": 1e999999999, "country": "DE",
           "nothing": null, "fee": 2.50, "planDay": "2027-03-01", "math": 3,
           "order": {"paid": false, "ship-to": "Oslo", "customer": {"name": "Zoë 😀"}},
           "items": [{"sku": "b", "price": 0.1, "n": 3}, {"sku": "a", "price": 0.2, "n": 1}]}
          """);

  private static String evaluateToJson(Expression expression) {
    return expression.evaluate(VARIABLES::get).toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '§',
      textBlock =
          """
          price * 100 -> 1999
          19.99 * 100 -> 1999
          10 / 4 -> 2.5
          10 / 5 -> 2
          0.1 + 0.2 == 0.3 -> true
          1 / 3 -> 0.3333333333333333333333333333333333
          1 - -0.5 -> 1.5
          '😀' + -1.25e1 + .5 -> "😀-12.50.5"
          0.12345678901234567890123 -> 0.12345678901234567890123
          big -> 9007199254740993
          big + 1 -> 9007199254740994
          big * big -> 81129638414606699710187514626049
          big > 9007199254740992.5 -> true
          2147483647 + 1 -> 2147483648
          fee -> 2.50
          fee == 2.5 && 2 < fee && 1 == 1.0 -> true
          huge > 1 -> true
          -7 % 3 -> -1
          fee % 1 -> 0.5
          round(price * 0.19, 2) -> 3.80
          [round(2.5), floor(-0.5), math.ceil(0.1), int(-2.9), int('42'), abs(-fee)] -> [3,-1,1,-2,42,2.5]
          double('0.10') -> 0.10
          country + '-' + 7 -> "DE-7"
          fee + ' EUR' -> "2.50 EUR"
          ${ country == 'DE' ? 'home' : 'abroad' } -> "home"
          country == 1 -> false
          nothing == null -> true
          [has(order.paid), has(order.note), has(coupon), has(coupon.a.b), has(items[2])] -> [true,false,false,false,false]
          [coupon.orValue('none'), order.?note.orValue(1), nothing.orValue(2), fee.orValue(3)] -> ["none",1,2,2.50]
          coupon > 1 || true -> true
          order['ship-to'] + order.`ship-to` -> "OsloOslo"
          [size(items), size(order), order.customer.name.size()] -> [2,3,5]
          ['paid' in order, 2.0 in [1, 2], country in ['FR'], [1].contains(1)] -> [true,true,false,true]
          {'a': [1.0], 'b': 2} == {'b': 2, 'a': [1]} -> true
          {1: 'one'}[1] -> "one"
          items.map(i, i.price * i.n).sum() -> 0.5
          items.map(i, i.n > 1, i.sku) -> ["b"]
          items.filter(i, items.exists(j, j.n > i.n))[0].sku -> "a"
          [items.all(i, i.n > 0), items.exists_one(i, i.n > 0), order.exists(k, k == 'paid')] -> [true,false,true]
          items.sortBy(i, i.sku).map(i, i.n) + [0] -> [1,3,0]
          [[3, 1], 1.0, [2]].flatten().distinct().sort().reverse() -> [3,2,1]
          [lists.range(5).slice(1, 3), items.last().n, max(1, fee), math.least([4, math])] -> [[1,2],1,2.50,3]
          ' a,b,,c '.trim().split(',') -> ["a","b","","c"]
          ['a,b,c'.split(',', 2), 'a😀'.split('')] -> [["a","b,c"],["a","😀"]]
          ['a-b-c'.replace('-', '+'), 'a-b-c'.replace('-', '', 1), [1, 'x'].join('/')] -> ["a+b+c","ab-c","1/x"]
          ['😀abc'.substring(1, 3), '😀abc'.charAt(0), '😀aba'.indexOf('a'), 'aba'.lastIndexOf('a')] -> ["ab","😀",1,2]
          ['Äb'.lowerAscii(), 'Äb'.lower(), country.matches('^[A-Z]{2}$')] -> ["Äb","äb",true]
          lists.range(200000).map(i, 'ßİ').join().upper().size() -> 600000
          [type(price) == double, type(items) == list, type(country)] -> [true,true,"string"]
          date(timestamp(planDay) - duration('1d')) -> "2027-02-28"
          {'due': timestamp('2027-01-01T10:00:00+01:00') + duration('1h30m')} -> {"due":"2027-01-01T10:30:00Z"}
          [timestamp(planDay).getDayOfWeek(), timestamp(planDay).getHours('Europe/Berlin')] -> [1,1]
          timestamp(planDay) - timestamp('2027-02-28') > duration('-1.5h') -> true
          [string(duration('1000000s')), string(duration('-1.5s')), string(duration('0'))] -> ["1000000s","-1.5s","0s"]
          [duration('1us') + duration('+.5ms') + duration('1ns'), duration('PT-1H')] -> ["PT0.000501001S","PT-1H"]
          [duration('-1.5s').getSeconds(), duration('-1.5s').getMilliseconds(), duration('-3599.5s').getHours()] -> [-1,-500,0]
          [int(duration('-1.5s')), double(duration('1.5s')), int(timestamp('1969-12-31T23:59:59.5Z'))] -> [-1,1.5,-1]
          ['\\u0085\\u00a0 a\\u202f'.trim(), size('\\u001ca\\u200b'.trim())] -> ["a",3]
          ['\\uffff' < '😀', ['😀', '\\uffff'].sort()[1]] -> [true,"😀"]
          [timestamp('2027-01-31T08:30:00'), timestamp('2027-01-31 08:30:00+01')] -> ["2027-01-31T08:30:00Z","2027-01-31T07:30:00Z"]
          timestamp('2027-01-31T08:30:00', 'Europe/Berlin') -> "2027-01-31T07:30:00Z"
          '2027-01-31T08:00:00Z' < '2027-01-31T08:00:00.500Z' -> true
          '2027-01-31T09:00:00+02:00' < '2027-01-31T08:00:00Z' -> true
          '2027-01-31T09:00:00+01:00' in ['2027-01-31T08:00:00.000Z'] -> true
          [timestamp(0) == '1970-01-01T00:00:00Z', timestamp(0) == 'x', 'PT9H' < 'PT10H', 'PT60M' == 'PT1H'] -> [true,false,true,false]
          max('2027-01-31T08:00:00.5Z', '2027-01-31T08:00:00Z') -> "2027-01-31T08:00:00.5Z"
          [['PT10H', 'PT9H'].sort(), ['PT9H', 'x', 'PT10H'].sort()] -> [["PT9H","PT10H"],["PT10H","PT9H","x"]]
          ['2027-01-31T08:00:00Z' + duration('1h'), '2027-01-31T08:00:00Z' - '2027-01-31T07:00:00Z'] -> ["2027-01-31T09:00:00Z","PT1H"]
          'due ' + timestamp(0) -> "due 1970-01-01T00:00:00Z"
          [huge, huge, 100, 1e2, 0.0, 0, -100].distinct().size() -> 4
          [double('1' + '0'.replace('0', string(1e150))), double('1' + string(1e149) + '1')].distinct().size() -> 2
          -1e-400 < 0 -> true
          timestamp(99999999999999) > timestamp(0) || true -> true
          """)
  void evaluatesToExpectedJson(String source, String expectedJson) {
    assertThat(evaluateToJson(Expressions.compileCel(source))).isEqualTo(expectedJson);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '§',
      textBlock =
          """
          ${price} -> 19.99
          ${order.paid} -> false
          ${country}${fee} -> "DE2.50"
          ${1e3} and ${[1, 'a']}${nothing} -> "1000 and [1,\\"a\\"]"
          ${{'a': '}'}.a + "'" + '\\\\'} -> "}'\\\\"
          $${HOME} costs $5 in ${country} -> "${HOME} costs $5 in DE"
          ${'$'}${price} -> "$19.99"
          """)
  void templateInterpolatesPlaceholders(String template, String expectedJson) {
    assertThat(evaluateToJson(Expressions.compileTemplate(template))).isEqualTo(expectedJson);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '§',
      textBlock =
          """
          contry -> there is no variable 'contry'
          order.customer.mail + 1 -> 'order.customer' has no field 'mail'
          country.code -> 'country' is the text 'DE', which has no field 'code'
          items[2] -> a list of 2 has no item 2
          price / 0 -> division by zero
          country < 5 -> cannot compare the text 'DE' with the number 5
          country + nothing -> cannot add the text 'DE' and null
          country * 2 -> expected a number, but found the text 'DE'
          !price -> expected true or false
          coupon > 1 && true -> there is no variable 'coupon'
          int('1,5') -> '1,5' is not a number
          huge + 1 -> out of range
          double('1e999999999') + 1 -> out of range
          round(price, 2000000000) -> cannot round
          'a'.matches('(((a{999}){999}){999})' + '') -> too large
          timestamp('31.1.2027') -> expected a time such as
          int('1.9') -> expected an integer
          timestamp(1800000000000) -> not milliseconds
          timestamp('9999-12-31') + duration('1d') -> out of range
          duration('320000000000s') -> out of range
          duration('1h30') -> expected a duration
          """)
  void evaluationErrorNamesExpressionAndCause(String source, String expectedCause) {
    Expression expression = Expressions.compileCel(source);
    assertThatThrownBy(() -> evaluateToJson(expression))
        .isInstanceOf(ExpressionException.class)
        .hasMessageContainingAll(source, expectedCause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '§',
      textBlock =
          """
          country = 'DE' -> write ==
          a and b -> Write &&
          ${a} > 5 -> without ${}
          country.startWith('D') -> Did you mean 'startsWith'?
          size(a, b) -> takes 1 argument
          items.map(1, 2) -> list.map(item, expression)
          a.matches('(') -> not an RE2 pattern
          a.matches(r'(?i)[a-\\x{FFFF}]') -> (?i) cannot be used
          a.matches('(?i)\u1c80') -> (?i) cannot be used
          b'abc' -> no bytes
          ${} -> empty
          """)
  void invalidExpressionIsRejectedWithHint(String source, String expectedHint) {
    assertThatThrownBy(() -> Expressions.compileCel(source))
        .isInstanceOf(InvalidExpressionException.class)
        .hasMessageContaining(expectedHint);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '§',
      textBlock =
          """
          a.b + c[0] -> a.b c
          a['b'].c + a.d[e].f -> a.b.c a.d e
          has(a.b) ? a.b.size() : math.abs(n) -> a.b n
          items.map(i, i.price * rate).sum() + i.x -> i.x items rate
          """)
  void reportsReferencedPaths(String source, String expectedPaths) {
    assertThat(
            Expressions.compileCel(source).referencedPaths().stream().map(VariablePath::toString))
        .containsExactlyInAnyOrder(expectedPaths.split(" ", -1));
  }

  static Stream<String> provideExpensiveExpressions() {
    return Stream.of(
        "lists.range(9999).all(a, lists.range(9999).all(b, lists.range(9999).all(c, true)))",
        "lists.range(9999).exists(a, lists.range(9999).exists(b, absent)) || true",
        "['ab']" + ".map(s, s + s)".repeat(45),
        "[1]" + ".map(x, [x, x])".repeat(45),
        "[1]" + ".map(x, [x, x])".repeat(45) + ".map(x, x == x)",
        "[1]" + ".map(x, [x, x])".repeat(45) + ".distinct().size()",
        "'' + string([1]" + ".map(x, [x, x])".repeat(45) + ")",
        "['aaaaaaaaaa']" + ".map(s, s.replace('a', s))".repeat(9),
        "['a']" + ".map(s, s + s)".repeat(19) + ".map(s, s.contains(s.substring(250000) + 'b'))",
        "['a']" + ".map(s, s + s)".repeat(19) + ".map(s, s.matches('(a*){99}b'))",
        "lists.range(99999).map(i, 1e900 % 7e-900)",
        "lists.range(9999).all(i, !'a'.matches('(a?){900}b' + i))",
        "lists.range(2000000000)");
  }

  @ParameterizedTest
  @MethodSource("provideExpensiveExpressions")
  void expensiveExpressionExceedsBudget(String source) {
    Expression expression = Expressions.compileCel(source);
    assertThatThrownBy(() -> evaluateToJson(expression))
        .isInstanceOf(ExpressionException.class)
        .hasMessageContaining("more than 2000000 operations");
  }

  @Test
  void partsOfLiteralShareOneBudget() {
    Expression part = Expressions.compileCel("size(lists.range(900000))");
    assertThat(evaluateToJson(Expressions.createList(List.of(part, part))))
        .isEqualTo("[900000,900000]");
    assertThatThrownBy(() -> evaluateToJson(Expressions.createList(List.of(part, part, part))))
        .isInstanceOf(ExpressionException.class);
  }

  @Test
  void sizeAndIndexAccessHaveConstantCost() {
    JsonNode items =
        JsonValues.createList(IntStream.range(0, 50_000).mapToObj(DecimalArithmetic::of));
    Expression sum =
        Expressions.compileCel("items.map(i, items[size(items) - 1 - i]).sort().sum()");
    assertThat(sum.evaluate(_ -> items).longValue()).isEqualTo(49_999L * 25_000);
    assertThat(Expressions.compileCel("items").evaluate(_ -> items)).isSameAs(items);
  }

  @Test
  void deepNestingIsRejectedWithoutStackOverflow() {
    for (String source :
        List.of(
            "(".repeat(20_000) + "1" + ")".repeat(20_000),
            "1" + "+1".repeat(20_000),
            "!".repeat(20_000) + "a",
            "a" + ".b()".repeat(20_000),
            "a" + "[0]".repeat(20_000),
            "a?1:".repeat(20_000) + "1")) {
      assertThatThrownBy(() -> Expressions.compileCel(source))
          .isInstanceOf(InvalidExpressionException.class);
    }
  }
}
