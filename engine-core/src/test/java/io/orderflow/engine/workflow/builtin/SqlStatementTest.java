package io.orderflow.engine.workflow.builtin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.expression.Expressions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class SqlStatementTest {
  private static final JsonNode VARIABLES =
      Json.MAPPER.readTree(
          """
          {"name": "O'Neil; drop table x", "n": 7, "none": null, "odd": "5%_\\\\!"}
          """);
  private static final PlaceholderSyntax PLACEHOLDER_SYNTAX =
      new PlaceholderSyntax() {
        @Override
        public int findClosingBrace(String text, int fromIndex) {
          return text.indexOf('}', fromIndex);
        }

        @Override
        public Expression compilePlaceholder(String content, int offset) {
          return Expressions.createPathReference(VariablePath.of(content));
        }
      };

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          a = ${name}                 | a = ?                  | ["O'Neil; drop table x"]
          a = '${name}' and b = ${n}  | a = ? and b = ?        | ["O'Neil; drop table x",7]
          a = 'it''s ${n}, ${n}'      | a = ?                  | ["it's 7, 7"]
          a = '${none}%'              | a = ?                  | [null]
          ${n}::text                  | ?::text                | [7]
          a like '${odd}%'            | a like ?               | ["5\\\\%\\\\_\\\\\\\\!%"]
          like '${odd}%' escape '!'   | like ? escape '!'      | ["5!%!_\\\\!!%"]
          a like '${odd}'             | a like ?               | ["5%_\\\\!"]
          x - interval '${n} days'    | x - cast(? as interval) | ["7 days"]
          j ? 'k?' and j ?& ${n}      | j ?? 'k?' and j ??& ?  | [7]
          "it's" /* ' /* ${n} */ */ 1 | "it's" /* ' /* ${n} */ */ 1 | []
          ${n} -- don't bind ${n}     | ? -- don't bind ${n}   | [7]
          $f$ it's? $f$, E'\\'', ${n} | $f$ it's? $f$, E'\\'', ? | [7]
          """)
  void placeholdersAreBoundAsParameters(
      String source, String expectedSql, String expectedParameters) throws Exception {
    SqlStatement statement = SqlStatement.parse(source, PLACEHOLDER_SYNTAX);

    assertThat(statement.sql()).isEqualTo(expectedSql);
    assertThat(Expressions.createList(statement.parameters()).evaluate(VARIABLES::get))
        .hasToString(expectedParameters);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          a = 'x                     | 4 | unbalanced quote
          a='${n} and b='${name}'    | 2 | unbalanced quote
          a='${n} and b='${name}     | 2 | unbalanced quote
          a='x and b='y' and c=1     | 2 | unbalanced quote
          select "a                  | 7 | unbalanced quote
          from t_${n}                | 7 | part of a name
          from "${n}"                | 6 | quoted name
          do $$ ${n} $$              | 6 | dollar-quoted
          E'${n}'                    | 1 | Use plain quotes
          a = ${n                    | 4 | no closing }
          /* a                       | 0 | no closing */
          """)
  void syntaxErrorReportsOffset(String source, int expectedOffset, String expectedMessage) {
    assertThatThrownBy(() -> SqlStatement.parse(source, PLACEHOLDER_SYNTAX))
        .hasMessageContaining(expectedMessage)
        .hasFieldOrPropertyWithValue("offset", expectedOffset);
  }
}
