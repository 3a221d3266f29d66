package io.orderflow.engine.workflow.wftk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.compiler.ParseResult;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import org.xml.sax.SAXParseException;

/** Reads a {@code *.workflow.xml} file. */
public final class WftkReader {
  private WftkReader() {}

  public static ParseResult readWorkflow(WorkflowSource source) {
    var builder = new WorkflowBuilder(source);
    try {
      XmlElement root = XmlParser.parse(source.text());
      if (!root.hasTag("workflow")) {
        builder.reportError(
            root.position(),
            "the root element must be <workflow>, not <" + Strings.truncate(root.tag(), 80) + ">.");
        return builder.buildErrorResult();
      }
      XmlElement workflow = requireNonNull(new WftkSchemaValidator(builder).validateElement(root));
      return new ProcessCompiler(builder, source, workflow).compileWorkflow();
    } catch (SAXParseException e) {
      var position =
          new SourcePosition(Math.max(1, e.getLineNumber()), Math.max(1, e.getColumnNumber()));
      builder.reportError(
          position, "unreadable XML: " + Strings.truncate(String.valueOf(e.getMessage()), 300));
      return builder.buildErrorResult();
    }
  }

  /**
   * Returns the encoding from the byte order mark or XML declaration of {@code content}, or else
   * UTF-8.
   */
  public static Charset detectEncoding(byte[] content) {
    try {
      XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
      factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
      return Charset.forName(
          factory.createXMLStreamReader(new ByteArrayInputStream(content)).getEncoding());
    } catch (XMLStreamException | IllegalArgumentException _) {
      // Parsing the text later reports the error with its position.
      return UTF_8;
    }
  }
}
