package io.orderflow.engine.worker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.engine.partition.TestEngine;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.testsupport.TestServers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class WftkBehaviourTest {
  private static final TestServers.Database DATABASE = TestServers.createDatabase();
  private static final String RECORD_DECLARATION =
      "<data name='part' type='record' storage='database:erp'/>";

  private final WftkTestFixture fixture =
      new WftkTestFixture(DATABASE, "records.part.table=parts", "records.part.key=id");

  @BeforeEach
  void createTable() {
    fixture.executeSql(
        """
        drop table if exists parts;
        create table parts (id int primary key, maker text, price numeric(6, 2), sold boolean);
        insert into parts values (1, 'acme', 5, false), (2, 'bolt', 7, null), (3, 'bolt', 9, true)
        """);
  }

  @AfterEach
  void closeFixture() {
    fixture.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ${n} = 10 and ${n} == '10.0'          | yes
          ${ten} > 9 and ${ten} > '9'           | yes
          ${ten} = '010'                        | no
          ${Who's&#160;there} = 'O''Neil'            | yes
          '${Who's there}!' != 'O''Neil!'       | no
          not ${off} and (${n} &lt; 5 or true)  | yes
          ${off} = 'no'                         | yes
          ${none} = null and ${absent} = null   | yes
          ${off} != null                        | yes
          ${none} = 'a'                         | no
          ${none} = false                       | failed
          ${none} != true                       | failed
          ${none}                               | failed
          ${none} > 1                           | failed
          ${absent} = 1                         | failed
          """)
  void conditionSelectsExpectedBranchOrFails(String expr, String expected) {
    deployWorkflow("<if expr=\"" + expr + "\"><task label='yes'/><else/><task label='no'/></if>");

    fixture.addOrder(
        "a", "{n: 10, ten: '10', off: false, none: null, \"Who's there\": \"O'Neil\"}");

    assertThat(
            fixture.getOpenTaskLabels("a").stream()
                .findFirst()
                .orElse(fixture.engine.getOutcome("a")))
        .startsWith(expected);
  }

  @ParameterizedTest
  @CsvSource({"1, a b", "2, c d", "3, e"})
  void branchExtendsToNextElseif(int n, String expected) {
    deployWorkflow(
        """
        <if expr="${n} = 1"><alert to="x">a</alert><alert to="x">b</alert>
          <elseif expr="${n} = 2"><alert to="x">c</alert></elseif><alert to="x">d</alert>
          <elseif expr="${n} > 1"/><alert to="x">e</alert>
        </if>
        """);

    fixture.addOrder("a", "{n: " + n + "}");

    assertThat(getMailBodies()).containsExactly(expected.split(" "));
  }

  @Test
  void situationIsCaughtByNearestMatchingHandler() {
    deployWorkflow(
        """
        <sequence>
          <situation name="${what}">Because.</situation>
          <handle situation="inner"><alert to="x">inner: ${error.message}</alert></handle>
        </sequence>
        <alert to="x">went on</alert>
        <handle situation="outer"><alert to="x">outer: ${error.message}</alert></handle>
        """);

    List.of("inner", "outer", "other")
        .forEach(situation -> fixture.addOrder(situation, "{what: '" + situation + "'}"));

    assertThat(getMailBodies()).containsExactly("inner: Because.", "went on", "outer: Because.");
    assertThat(fixture.engine.getOutcome("outer")).isEqualTo("completed");
    assertThat(fixture.engine.getOutcome("other")).isEqualTo("failed: other");
  }

  @Test
  void foreachItemIsTaskAgentAndQueryParameter() {
    deployWorkflow(
        """
        <data name="makers" storage="select distinct maker from parts order by 1"/>
        <parallel foreach="maker" values="${makers}">
          <task label="Count" agent="${agent}">
            <data name="my parts" storage="select id from parts -- not the others'
                                           where maker='${agent}' order by id"/>
          </task>
        </parallel>
        """);

    fixture.addOrder("a", "{agent: 'intruder'}");

    assertThat(fixture.getOpenTasks("a"))
        .extracting(task -> task.agent() + " " + task.data())
        .containsExactly("acme {\"my parts\":[1]}", "bolt {\"my parts\":[2,3]}");
  }

  @Test
  void onlyLiteralCommasSeparateRecipientsInBothFormats() {
    String recipients = "${to}, \"Sales, EU\" <${desk}@x>,";
    String variables = "{to: 'a@x, b@x', desk: 'eu'}";
    deployWorkflow("<alert to='" + recipients.replace("<", "&lt;") + "' subject='s'>b</alert>");
    fixture.addOrder("xml", variables);
    fixture.deployWorkflow(
        "main.workflow.yaml", "steps: [{email: {to: '" + recipients + "', subject: s, body: b}}]");
    fixture.addOrder("yaml", variables);

    assertThat(fixture.sentMails)
        .hasSize(2)
        .containsOnly("[\"a@x, b@x\",\"\\\"Sales, EU\\\" <eu@x>\"] | s | b");
  }

  @Test
  void sequenceForeachRunsItemsSequentially() {
    deployWorkflow(
        "<sequence foreach='floor' values='1st, 2nd'><task label='Sweep ${floor}'/></sequence>");

    fixture.addOrder("a", "{}");
    assertThat(fixture.getOpenTaskLabels("a")).containsExactly("Sweep 1st");

    fixture.completeTask("a", "Sweep 1st", "{}");
    assertThat(fixture.getOpenTaskLabels("a")).containsExactly("Sweep 2nd");
  }

  @Test
  void onlyQueryOfTypeSqlRerunsOnEachUse() {
    deployWorkflow(
        """
        <data name="once" storage="select count(*) from parts"/>
        <data name="live" type="sql" database="erp" query="select count(*) from parts"/>
        <alert to="x">${once} ${live}</alert>
        <task label="Wait"/>
        <alert to="x">${once} ${live}</alert>
        """);

    fixture.addOrder("a", "{}");
    fixture.executeSql("delete from parts where id = 1");
    fixture.completeTask("a", "Wait", "{}");

    assertThat(getMailBodies()).containsExactly("[3] [3]", "[3] [2]");
  }

  @Test
  void valueBeforeFirstStepIsDefaultUnlessReadOnly() {
    deployWorkflow(
        """
        <data name="a" value="file"/><data name="b" value="file"/>
        <data name="c" value="file" readonly="yes"/>
        <alert to="x">${a} ${b} ${c}</alert>
        """);

    fixture.addOrder("a", "{b: 'order', c: 'order'}");

    assertThat(getMailBodies()).containsExactly("file order file");
  }

  @Test
  void taskRejectsReadOnlyDataAndRequiresReferencedData() {
    deployWorkflow(
        """
        <task label="Ask"><data name="limit" readonly="yes"/><data name="Go ahead" type="text"/></task>
        <alert to="x">${Go ahead} ${limit}</alert>
        """);
    fixture.addOrder("a", "{limit: 5}");

    fixture.completeTask("a", "Ask", "{'Go ahead': 'Yes', limit: 9}");
    fixture.completeTask("a", "Ask", "{}");
    fixture.completeTask("a", "Ask", "{'Go ahead': 'Yes'}");

    assertThat(fixture.engine.getRejections()).hasSize(2);
    assertThat(getMailBodies()).containsExactly("Yes 5");
  }

  @Test
  void recordLoadsOnlyReferencedColumnsAndWritesColumnTypes() {
    deployWorkflow(
        RECORD_DECLARATION
            + "<if expr='${part.sold} = false'><data name='part.sold' value='true'/></if>");

    fixture.addOrder("unsold", "{part: {id: 1}}");
    fixture.addOrder("unknown", "{part: {id: 2}}");

    assertThat(fixture.engine.getFinalTransition("unsold").variables())
        .hasToString("{\"part\":{\"id\":1,\"sold\":true}}");
    assertThat(fixture.executeSql("select sold from parts where id = 1")).isEqualTo("t");
    assertThat(fixture.engine.getFinalTransition("unknown").error().message())
        .contains("null cannot be compared with false");
  }

  @Test
  void taskUpdatesOnlyChangedColumns() {
    deployWorkflow(
        RECORD_DECLARATION
            + "<task label='Edit'><data name='part'/></task><alert to='x'>${part}</alert>");
    fixture.addOrder("a", "{part: {id: 1}}");
    fixture.executeSql("update parts set maker = 'renamed' where id = 1");

    fixture.completeTask("a", "Edit", "{part: {id: 1, maker: 'acme', price: '6.5', sold: false}}");

    assertThat(fixture.executeSql("select parts::text from parts where id = 1"))
        .isEqualTo("(1,renamed,6.50,f)");
    assertThat(getMailBodies()).singleElement().asString().contains("\"price\":6.50");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "{id: 2, price: 1} | read-only",
        "{price: 'cheap'} | cheap",
        "{colour: 1} | no column"
      })
  void rejectedEditChangesNothingAndReopensTask(String edit, String expectedReason) {
    deployWorkflow(RECORD_DECLARATION + "<task label='Edit'><data name='part'/></task>");
    fixture.addOrder("a", "{part: {id: 1}}");

    fixture.completeTask("a", "Edit", "{part: " + edit + "}");

    JsonNode taskData = fixture.getOpenTasks("a").get(0).data();
    assertThat(taskData.get("Not saved").asString()).contains(expectedReason);
    assertThat(taskData.get("part"))
        .hasToString("{\"id\":1,\"maker\":\"acme\",\"price\":5.00,\"sold\":false}");
    assertThat(fixture.executeSql("select sum(price) from parts")).isEqualTo("21.00");

    fixture.completeTask("a", "Edit", "{}");
    assertThat(fixture.engine.getOutcome("a")).isEqualTo("completed");
  }

  @Test
  void outageIsRetriedIndefinitelyButMissingValueFails() {
    deployWorkflow("<alert to='${to}'/>");
    fixture.engine.addOrder("missing").addOrder("a", TestEngine.parseJson("{to: 'x'}"));

    for (int attempt = 0; attempt < 100; attempt++) {
      fixture
          .engine
          .respondToAllJobs(
              request -> request.createFailEvent(BuiltinJobs.MAIL_UNAVAILABLE, "Down", true))
          .advanceSeconds(61);
    }

    assertThat(fixture.engine.getPendingJobRequest("a", "email").attempt()).isEqualTo(101);
    assertThat(fixture.engine.getOutcome("missing")).startsWith("failed");
  }

  private void deployWorkflow(String body) {
    fixture.deployWorkflow("main.workflow.xml", "<workflow>" + body + "</workflow>");
  }

  private List<String> getMailBodies() {
    return fixture.sentMails.stream()
        .map(mail -> mail.substring(mail.lastIndexOf(" | ") + 3))
        .toList();
  }
}
