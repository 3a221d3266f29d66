package io.orderflow.engine.worker.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent.CompleteJob;
import io.orderflow.common.message.OrderEvent.FailJob;
import io.orderflow.engine.worker.TestJobRequests;
import io.orderflow.engine.workflow.builtin.SqlInput;
import io.orderflow.testsupport.TestServers;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlBindingTest {
  private static final SqlSteps STEPS =
      new SqlSteps(TestServers.createDatabase(), "records.file.table=files", "records.file.key=id");

  @BeforeAll
  static void createTables() {
    STEPS.queryValue(
        """
        create type mood as enum ('good', 'bad');
        create type pair as (a int, b text);
        create domain blob as bytea;
        create domain document as jsonb;
        create domain tags as text[];
        create table items (id int, code text, due date, mood mood, doc jsonb);
        insert into items values
          (1, 'A', '2027-01-01', 'good', '{"a": 1}'),
          (2, 'B', '2027-01-02', 'bad', '[1]'),
          (3, 'C,"''', '2027-01-03', 'bad', '"s"'),
          (4, null, null, null, null);
        create table files (id int, content blob, doc jsonb, note text, labels text[]);
        insert into files (id) values (1)
        """);
  }

  @AfterAll
  static void closeWorker() {
    STEPS.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          code in (${x})                          | ["A", "C,\\"'"] | [1,3]
          code not in (${x})                      | ["A", "B"]     | [3]
          code in (${x})                          | "A"            | [1]
          id in (${x})                            | [1, 2.5, "3"]  | [1,3]
          due in (${x})                           | ["2027-01-02"] | [2]
          mood in (${x})                          | ["bad"]        | [2,3]
          doc in (${x})                           | [{"a":1}, [1], "s"] | [1,2,3]
          code not in ('${x}')                    | ["A", "B"]     | [3]
          code in ('B', '${x}')                   | ["A"]          | [1,2]
          id in (${x})                            | []             | []
          code not in (${x})                      | []             | [1,2,3,4]
          (id)NOT/* ? */IN( ${x} )and id < 3      | []             | [1,2]
          not id in (${x})                        | []             | [1,2,3,4]
          id in (${x}, 4)                         | [1, 2]         | [1,2,4]
          id in (${x}, 4, ${x}, ${x})             | []             | [4]
          id not in (${x}, ${x})                  | []             | [1,2,3,4]
          code in (${x})                          | ["A", null]    | [1]
          code not in (${x})                      | ["A", null]    | []
          ${x} is null or code in (${x})          | ["B"]          | [2]
          ${x} is null or code in (${x})          | null           | [1,2,3,4]
          code = any(${x})                        | ["A", null]    | [1]
          code <> all(${x})                       | []             | [1,2,3,4]
          mood = any(${x})                        | ["good"]       | [1]
          id in (select unnest(${x}::int[]))      | [2]            | [2]
          doc = ${x}                              | [1]            | [2]
          doc in (${x}::jsonb)                    | [1]            | [2]
          doc ? 'a' and 'in (?)' <> '' and id in (${x}) | [1, 2]   | [1]
          """)
  void listSelectsRowsByItsElements(String condition, String variable, String expectedIds) {
    String sql = "select array(select id from items where " + condition + " order by id)";

    assertThat(STEPS.queryValue(sql, variable)).isEqualTo(expectedIds);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          code not in (${x})          | [{"code": "A"}] | as: column
          code not in (${x})          | [["A"]]         | as: column
          code not in (${x})          | {"code": "A"}   | an object
          code <> all(${x})           | [{"code": "A"}] | as: column
          code <> ${x}                | ["A"]           | in (${x})
          code not like ${x}          | ["A"]           | in (${x})
          code not in ((${x}))        | ["A"]           | a list
          code not in (${x}::text)    | ["A"]           | a list
          code not in (select ${x})   | ["A"]           | a list
          code not in (values (${x})) | ["A"]           | a list
          code <> all(array[${x}])    | ["A"]           | a list
          """)
  void listComparedAsTextFails(String condition, String variable, String expectedMessage) {
    FailJob failure = STEPS.expectFailure("delete from items where " + condition, variable);

    assertThat(failure.code()).isEqualTo("sql-error");
    assertThat(failure.message()).startsWith("Parameter 1 ").contains(expectedMessage);
    assertThat(STEPS.queryValue("select count(*) from items")).isEqualTo("4");
  }

  @Test
  void listOfMaxRowsElementsIsExpanded() {
    String list =
        IntStream.range(2, 50_002).mapToObj(String::valueOf).collect(joining(",", "[", "]"));

    assertThat(STEPS.queryValue("select count(*) from items where id in (${x})", list))
        .isEqualTo("3");
  }

  @Test
  void emptyListBecomesEmptySubqueryForOtherDatabases() {
    var script =
        new SqlScript(
            "a not in (?)", List.of(Json.MAPPER.readTree("[]")), _ -> Parameter.Origin.PLACEHOLDER);

    assertThat(script.buildCommand())
        .isEqualTo(new SqlCommand("a not in (select null where 1 = 0)", List.of()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "insert into files (id, doc, note, labels) values (2, ${x}, ${x}, ${x})",
        "update files set doc = ${x}, note = ${x}, labels = ${x} where id = 1"
      })
  void storedListTakesTheColumnType(String sql) {
    assertThat(STEPS.queryValue(sql + " returning json_build_array(doc, note, labels)", "[\"a\"]"))
        .isEqualTo("[[\"a\"],\"[\\\"a\\\"]\",[\"a\"]]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ${x}::jsonb   | "123"         | "123"
          '${x}'::jsonb | "123"         | 123
          ${x}::jsonb   | "{\\"a\\":1}" | {"a":1}
          '${x}'        | [1]           | "[1]"
          """)
  void quotesDecideBetweenValueAndJsonText(String expression, String variable, String expected) {
    assertThat(STEPS.queryValue("select " + expression, variable)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          bigint      | -9223372036854775808
          numeric     | 123456789012345678901234567890.10
          numeric     | NaN
          float8      | 1.7976931348623157e308
          float8      | -Infinity
          real        | 0.1
          money       | 1234.56
          boolean     | true
          char(4)     | a
          text        | \\x41 {"é"}
          date        | 0044-03-15 BC
          date        | 10000-01-01
          date        | -infinity
          time        | 24:00:00
          timetz      | 08:30:00+05:30
          timestamp   | 2027-03-28 02:30:00.123456
          timestamp   | 0001-01-01 00:00:00 BC
          timestamptz | 1500-01-31 10:00:00.5+02
          interval    | -1 year 2 days -03:00:00
          uuid        | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
          inet        | 127.0.0.1/8
          bit(3)      | 101
          xml         | <a>b</a>
          int4range   | [1,5)
          point       | (1,2)
          mood        | bad
          pair        | (1,"a b")
          jsonb       | {"a": [1.50, null]}
          jsonb       | [1, "a"]
          jsonb       | "text"
          jsonb       | "123"
          jsonb       | "null"
          document    | "true"
          text[]      | {"NULL",NULL,"a\\\\b",""}
          tags        | {a,b}
          int[]       | {{1,2},{3,NULL}}
          int[]       | {}
          mood[]      | {good}
          pair[]      | {"(1,a)"}
          bit(3)[]    | {101}
          box[]       | {(1,1),(0,0);(2,2),(0,0)}
          jsonb[]     | {"[1]","[2]","\\"3\\"","{}"}
          timestamptz[] | {"2027-01-31 10:00+02"}
          """)
  void columnValueRoundTripsThroughVariable(String type, String literal) {
    String original = "'" + literal + "'::" + type;
    String variable = STEPS.queryValue("select " + original);

    assertThat(
            STEPS.queryValue(
                "create temp table copy (v %s); insert into copy values (${x}); select v::text from copy"
                    .formatted(type),
                variable))
        .isEqualTo(STEPS.queryValue("select v::text from (select " + original + " v) original"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          bytea   | hi   | decode(${x}, 'base64')
          blob    | hi   | decode(${x}, 'base64')
          bytea[] | {hi} | decode(${x}, 'base64')
          jsonb   | 1    | is of type jsonb
          bit(1)  | 1    | is of type bit
          """)
  void columnValueThatCannotRoundTripFails(String type, String literal, String expectedMessage) {
    String variable = STEPS.queryValue("select '" + literal + "'::" + type);
    String sql = "create temp table copy (v " + type + "); insert into copy values (${x})";

    assertThat(STEPS.expectFailure(sql, variable).message()).contains(expectedMessage);
  }

  @Test
  void binaryValueRoundTripsThroughDecode() {
    String variable = STEPS.queryValue("select '\\x00ff'::bytea");

    assertThat(STEPS.queryValue("select decode(${x}, 'base64') = '\\x00ff'", variable))
        .isEqualTo("true");
  }

  @Test
  void arrayWithOtherLowerBoundFails() {
    assertThat(STEPS.expectFailure("select '[0:1]={1,2}'::int[]").message()).contains("[:]");
  }

  @Test
  void recordFieldsRoundTrip() {
    var changes = Json.MAPPER.readTree("{\"content\": \"AP8=\", \"doc\": 7, \"labels\": [\"b\"]}");
    var write =
        new SqlInput.WriteRecord(
            "default", "file", Json.createObject().put("id", 1), changes, null);

    assertThat(STEPS.worker.handleRequest(TestJobRequests.of(write)))
        .isInstanceOfSatisfying(
            CompleteJob.class,
            result -> assertThat(result.variables().get("result")).hasToString(changes.toString()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "create temp table t (a text, b int not null); insert into t values (${x}, null)",
        "create temp table t (a text unique); insert into t values (${x}), (${x})",
        "create temp table t (a text check (a = '')); insert into t values (${x})",
        "select ${x}::int",
        "select ${x}::mood",
        "select '${x}'::jsonb",
        "select to_date(${x}, 'YYYY')"
      })
  void failureMessageOmitsValues(String sql) {
    FailJob failure = STEPS.expectFailure(sql, "\"secret \\\" secret\"");

    assertThat(failure.message()).contains("SQLSTATE 2").doesNotContain("secr");
  }
}
