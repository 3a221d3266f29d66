package io.orderflow.engine.workflow.loader;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads and decodes the text of a workflow file or a test file. */
public final class SourceFileReader {
  /** Thrown for a file that cannot be read as text. */
  public static final class UnreadableFileException extends Exception {
    private static final long serialVersionUID = 1;

    private final transient Diagnostic diagnostic;

    UnreadableFileException(Diagnostic diagnostic) {
      super(diagnostic.toString());
      this.diagnostic = diagnostic;
    }

    public Diagnostic getDiagnostic() {
      return diagnostic;
    }
  }

  private SourceFileReader() {}

  /**
   * Returns the text of {@code file}.
   *
   * @param sizeHint the sentence that says what to do if the file is too large
   */
  public static String readText(Path file, WorkflowFormat format, String sizeHint)
      throws UnreadableFileException {
    try (InputStream input = Files.newInputStream(file)) {
      byte[] bytes = input.readNBytes(WorkflowSource.MAX_BYTES + 1);
      if (bytes.length > WorkflowSource.MAX_BYTES) {
        throw new UnreadableFileException(
            Diagnostic.of(
                file.toString(), SourcePosition.START, "the file is over 1 MiB. " + sizeHint));
      }
      return decodeText(file, format, bytes);
    } catch (IOException e) {
      throw new UnreadableFileException(describeReadFailure(file, e));
    }
  }

  public static Diagnostic describeReadFailure(Path path, IOException cause) {
    return Diagnostic.of(
        path.toString(),
        SourcePosition.START,
        switch (cause) {
          case NoSuchFileException _ -> "there is no such file or directory.";
          case AccessDeniedException _ -> "cannot read it: permission denied.";
          default -> "cannot read it: " + cause.getMessage() + ".";
        });
  }

  private static String decodeText(Path file, WorkflowFormat format, byte[] bytes)
      throws IOException, UnreadableFileException {
    try {
      return format.decodeText(bytes);
    } catch (CharacterCodingException _) {
      String lenientText = new String(bytes, UTF_8);
      SourcePosition position =
          SourcePosition.ofTextEnd(
              lenientText.substring(0, Math.max(0, lenientText.indexOf('\uFFFD'))));
      throw new UnreadableFileException(
          Diagnostic.of(file.toString(), position, "this is not UTF-8. Save the file as UTF-8."));
    }
  }
}
