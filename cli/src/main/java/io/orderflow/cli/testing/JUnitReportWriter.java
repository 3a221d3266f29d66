package io.orderflow.cli.testing;

import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.testkit.file.TestResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes test results in the JUnit XML format, with one suite for each test file. */
final class JUnitReportWriter {
  /** The characters that XML 1.0 forbids and that are not control characters. */
  private static final Pattern NON_CHARACTERS = Pattern.compile("[\\p{Cs}\\x{FFFE}\\x{FFFF}]");

  private JUnitReportWriter() {}

  static void writeReport(List<TestResult> results, Path file) throws IOException {
    var resultsByFile = new LinkedHashMap<Path, List<TestResult>>();
    results.forEach(it -> resultsByFile.computeIfAbsent(it.file(), _ -> new ArrayList<>()).add(it));
    Path directory = file.getParent();
    if (directory != null && !Files.isDirectory(directory)) {
      Files.createDirectories(directory);
    }
    try (var output = Files.newBufferedWriter(file)) {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(output);
      xml.writeStartDocument("UTF-8", "1.0");
      writeStartWithCounts(xml, "testsuites", "orderflow", results);
      for (Map.Entry<Path, List<TestResult>> suite : resultsByFile.entrySet()) {
        writeStartWithCounts(xml, "testsuite", suite.getKey().toString(), suite.getValue());
        for (TestResult result : suite.getValue()) {
          writeCase(xml, result);
        }
        xml.writeEndElement();
      }
      xml.writeEndDocument();
      xml.flush();
    } catch (XMLStreamException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static void writeStartWithCounts(
      XMLStreamWriter xml, String element, String name, List<TestResult> results)
      throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    xml.writeAttribute("name", escapeText(name));
    xml.writeAttribute("tests", String.valueOf(results.size()));
    xml.writeAttribute(
        "failures", String.valueOf(TestCommand.countResults(results, TestResult.Status.FAILED)));
    xml.writeAttribute(
        "errors", String.valueOf(TestCommand.countResults(results, TestResult.Status.INVALID)));
    xml.writeAttribute(
        "time",
        formatSeconds(
            results.stream().map(TestResult::duration).reduce(Duration.ZERO, Duration::plus)));
  }

  private static void writeCase(XMLStreamWriter xml, TestResult result) throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement("testcase");
    xml.writeAttribute("name", escapeText(result.name()));
    xml.writeAttribute("classname", escapeText(result.file().toString()));
    xml.writeAttribute("time", formatSeconds(result.duration()));
    if (result.status() != TestResult.Status.PASSED) {
      String message = escapeText(result.message());
      xml.writeStartElement(result.status() == TestResult.Status.FAILED ? "failure" : "error");
      xml.writeAttribute("message", message.lines().findFirst().orElse(""));
      xml.writeCharacters(message);
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  private static String formatSeconds(Duration duration) {
    return String.format(Locale.ROOT, "%.3f", duration.toNanos() / 1e9);
  }

  private static String escapeText(String text) {
    return NON_CHARACTERS.matcher(TerminalEscaper.escapeLines(text)).replaceAll("\uFFFD");
  }
}
