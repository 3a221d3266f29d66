package io.orderflow.engine.workflow.loader;

import com.google.common.io.CharStreams;
import io.orderflow.engine.workflow.compiler.ParseResult;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.wftk.WftkReader;
import io.orderflow.engine.workflow.yaml.YamlReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** The workflow file formats, identified by file extension. The constant names are stored. */
public enum WorkflowFormat {
  YAML {
    @Override
    String decodeText(byte[] bytes) throws IOException {
      return CharStreams.toString(new YamlUnicodeReader(new ByteArrayInputStream(bytes)));
    }

    @Override
    public ParseResult parseWorkflow(WorkflowSource source) {
      return YamlReader.readWorkflow(source);
    }
  },
  WFTK {
    @Override
    String decodeText(byte[] bytes) throws IOException {
      return WftkReader.detectEncoding(bytes)
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes))
          .toString();
    }

    @Override
    public ParseResult parseWorkflow(WorkflowSource source) {
      return WftkReader.readWorkflow(source);
    }
  };

  static final String FILE_NAME_PATTERNS = "NAME.workflow.yaml or NAME.workflow.xml";

  private static final Pattern EXTENSION_PATTERN =
      Pattern.compile("(?i)(?<=[^/])\\.workflow\\.(?:ya?ml|(xml))$");

  abstract String decodeText(byte[] bytes) throws IOException;

  public abstract ParseResult parseWorkflow(WorkflowSource source);

  public static Optional<WorkflowFormat> of(String fileName) {
    return EXTENSION_PATTERN
        .matcher(fileName)
        .results()
        .findFirst()
        .map(match -> match.group(1) == null ? YAML : WFTK);
  }

  static String removeExtension(String fileName) {
    return EXTENSION_PATTERN.matcher(fileName).replaceFirst("");
  }
}
