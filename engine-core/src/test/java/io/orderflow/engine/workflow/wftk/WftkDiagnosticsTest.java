package io.orderflow.engine.workflow.wftk;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.engine.workflow.compiler.ParseResult;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WftkDiagnosticsTest {
  private static final String SAMPLE_WORKFLOW =
      """
      <?xml version="1.0"?>
      <workflow name="Bücher">
        <role name="Buyer"/>
        <data name="order" type="record" storage="database:shop"/>
        <data name="open" type="sql" query="select 1 where a = '${order.id}'"/>
        <parallel foreach="item" values="${open}">
          <task label="Check ${item}" role="Buyer"><data name="order"/><!-- <x> --></task>
          <if expr="${a} &lt; 5 and not (${b} = 'it''s')">
            <situation name="late"/>
            <elseif expr="${c}"/>
            <alert type="role" to="Buyer"><![CDATA[<b>]]></alert>
          </if>
          <handle situation="late"><data name="order.late" type="boolean" value="yes"/></handle>
        </parallel>
      </workflow>
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          <decide/>                                        | the tag <decide> in <workflow> is not supported
          <sequnce/>                                       | Did you mean 'sequence'?
          <elseif expr="1"/>                               | <elseif> cannot stand in <workflow>
          <task label="a" deadline="2d"/>                  | the attribute 'deadline' of <task> is not supported
          <task/>                                          | <task> needs the attribute 'label'
          <role name="Buyer"/><task label="a" role="Byer"/> | Did you mean 'Buyer'?
          <sequence>later</sequence>                       | Put remarks in a <note>
          <parallel foreach="x"/>                          | 'foreach' and 'values' go together
          <alert type="pager" to="a"/>                     | the alert type 'pager' is not supported
          <alert to="${a"/>                                | the closing } is missing
          <data name="a" storage="ldap:x"/>                | the storage 'ldap:x' is not supported
          <data name="a" type="blob"/>                     | the data type 'blob' is not supported
          <data name="a" type="sql"/>                      | needs the attribute 'query'
          <data name="a" type="integer" value="1.5"/>      | is not of type integer
          <data name="a" readonly="yes"/><data name="a.b" value="1"/> | 'a.b' is read-only
          <data name="a" query="select 1"/><data name="a" value="1"/> | 'a' is read-only
          <data name="orderId" value="1"/>                 | only the engine sets 'orderId'
          <handle name="late"/>                            | the attribute 'name' of <handle>
          <if expr="${a} = No"/>                           | but has 'No'
          <if expr="${a} = 'No"/>                          | never closed
          <if expr="(${a}"/>                               | needs ')'
          <if expr="1"><else/><elseif expr="1"/></if>      | no branch can follow <else>
          <task label="a & b"/>                            | unreadable XML
          <alert to="a">&nbsp;</alert>                     | "nbsp"
          """)
  void diagnosticNamesCauseAndLine(String body, String expectedMessage) {
    assertThat(readWorkflow("<workflow>\n" + body + "\n</workflow>").diagnostics())
        .singleElement()
        .satisfies(diagnostic ->
            assertThat(diagnostic.toString())
                .startsWith("w.workflow.xml:2:")
                .contains(expectedMessage));
  }

  @Test
  void unclosedQuoteIsReportedAtItsPositionWithOtherErrors() {
    ParseResult result =
        readWorkflow(
            """
            <workflow>
              <data name="parts"
                    storage="select * from parts
                             where size &lt; 5 and bin='${bin} and maker='${maker}'">
              </data>
              <loop/>
            </workflow>
            """);

    assertThat(result.diagnostics())
        .extracting(diagnostic -> diagnostic.line() + ":" + diagnostic.column())
        .containsExactly("4:44", "6:3");
    assertThat(result.diagnostics().get(0).message()).contains("unbalanced quote");
  }

  @Test
  void doctypeIsRejectedWithoutLoadingEntities(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("entity.txt"), "private");
    String doctype = "<!DOCTYPE workflow [<!ENTITY e SYSTEM '" + file.toUri() + "'>]>";

    assertThat(readWorkflow(doctype + "<workflow>&e;</workflow>").diagnostics().toString())
        .contains("Remove the DOCTYPE")
        .doesNotContain("private");
  }

  @Test
  void depthAndSizeAreBounded() {
    assertRejected("<sequence>".repeat(50_000), "more than 64 levels");
    assertRejected(
        "<if expr='1'>" + "<elseif expr='1'/>".repeat(20_000) + "</if>", "follow one another");
    assertRejected("<if expr='" + "(".repeat(50_000) + "'/>", "nested too deeply");
    assertRejected("<if expr='" + "1 or ".repeat(50_000) + "1'/>", "1000 parts");
    String queries =
        IntStream.range(1, 5000)
            .mapToObj(n -> "<data name='q%d' query='select ${q%d}'/>".formatted(n, n - 1))
            .collect(Collectors.joining());
    assertRejected(queries + "<alert to='${q4999}'/>".repeat(5000), "at most 10000 steps");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "ISO-8859-1", "windows-1252"})
  void fileIsDecodedInDeclaredEncoding(String encoding) {
    String text = SAMPLE_WORKFLOW.replace("?>", " encoding=\"" + encoding + "\"?>");
    byte[] content = text.getBytes(Charset.forName(encoding));

    var source =
        new WorkflowSource(
            "w", "w.workflow.xml", new String(content, WftkReader.detectEncoding(content)));

    assertThat(source.text()).isEqualTo(text);
    assertThat(WftkReader.readWorkflow(source).diagnostics()).isEmpty();
  }

  @Property(tries = 3000, seed = "4")
  void corruptedFileYieldsWorkflowOrDiagnosticsWithValidLines(@ForAll Random random) {
    var text = new StringBuilder(SAMPLE_WORKFLOW);
    for (int remainingEdits = 1 + random.nextInt(3); remainingEdits > 0; remainingEdits--) {
      int targetIndex = random.nextInt(text.length());
      int sourceIndex = random.nextInt(SAMPLE_WORKFLOW.length() - 20);
      text.replace(
          targetIndex,
          targetIndex + random.nextInt(4),
          SAMPLE_WORKFLOW.substring(sourceIndex, sourceIndex + random.nextInt(8)));
    }

    ParseResult result = readWorkflow(text.toString());

    assertThat(result.workflow() == null).isEqualTo(!result.diagnostics().isEmpty());
    int lineCount = text.toString().split("\n", -1).length;
    assertThat(result.diagnostics())
        .allMatch(diagnostic -> diagnostic.line() >= 1 && diagnostic.line() <= lineCount);
  }

  private static void assertRejected(String body, String expectedMessage) {
    assertThat(readWorkflow("<workflow>" + body + "</workflow>").diagnostics().toString())
        .contains(expectedMessage);
  }

  private static ParseResult readWorkflow(String text) {
    return WftkReader.readWorkflow(new WorkflowSource("w", "w.workflow.xml", text));
  }
}
