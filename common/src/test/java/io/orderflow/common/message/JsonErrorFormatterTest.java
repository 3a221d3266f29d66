package io.orderflow.common.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.core.JacksonException;

class JsonErrorFormatterTest {
  private final EventDecoder decoder = new EventDecoder();

  private String getRejectionMessage(String json) {
    return ((EventDecoder.Invalid) decoder.decode(json.getBytes(UTF_8))).reason().message();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '§',
      textBlock =
          """
          {"a": NaN} -> NaN is not a JSON number
          {"a": -Infinity} -> -Infinity is not a JSON number
          {"a": 1 /* b */} -> does not allow comments
          {"a": 1, "a": 2} -> Duplicate key 'a' in one object.
          {"a": 1} {} -> More content follows
          {"a": 1,} -> trailing comma
          {"a": [1,]} -> trailing comma
          {"a": [1} -> '}' has no matching opening bracket
          {"a": "b -> ends before the value is complete
          {'a': 1} -> not single quotes
          {a: 1} -> A key needs double quotes
          {"a": True} -> 'True' is not a value
          {"a": +1} -> A number is malformed
          {"a": 01} -> leading zeros
          {"a": 1e99999999999} -> out of range
          {"a": "\\x"} -> invalid escape sequence
          {"a": "b\tc"} -> control character with code 9
          {"a": 1 "b": 2} -> A comma or a closing bracket is missing
          {"a" 1} -> A colon is missing
          """)
  void syntaxErrorNamesItsCause(String json, String expectedCause) {
    assertThat(getRejectionMessage(json)).contains(expectedCause);
  }

  @Test
  void exceededLimitNamesItsValue() {
    assertThat(getRejectionMessage("[".repeat(100))).contains("more than 64 levels");
    assertThat(getRejectionMessage("9".repeat(1001))).contains("more than 1000 digits");
  }

  @Test
  void bindingErrorNamesTheField() {
    byte[] json = "{\"at\": []}".getBytes(UTF_8);
    var failure =
        catchThrowableOfType(
            JacksonException.class, () -> Json.deserialize(json, WatermarkRecord.class));
    assertThat(Json.describeParseError(failure)).startsWith("The field 'at' ");
  }

  @Test
  void noMessageQuotesJacksonAndAllAreValidUnicode() {
    String[] tokens = "{ } [ ] , : \"a\" \" ' \\ / # - + . 0 1 e NaN null 😀 \0 \n".split(" ", -1);
    var random = new Random(20_270_108);
    for (int i = 0; i < 5000; i++) {
      var json = new StringBuilder(random.nextBoolean() ? "{\"a\":" : "");
      random.ints(random.nextInt(6), 0, tokens.length).forEach(it -> json.append(tokens[it]));
      assertThat(getRejectionMessage(json.toString()))
          .as(json.toString())
          .doesNotContain("`", "Feature", "ALLOW_", "Source", "jackson")
          .matches(Strings::isWellFormed);
    }
  }
}
