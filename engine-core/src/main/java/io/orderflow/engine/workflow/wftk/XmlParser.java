package io.orderflow.engine.workflow.wftk;

import static java.util.Objects.requireNonNull;

import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.XMLReader;
import org.xml.sax.ext.DefaultHandler2;
import org.xml.sax.ext.Locator2;

/**
 * Parses XML into {@link XmlElement}s. The JDK's parser checks well-formedness but reports only the
 * end position of a tag, so this class locates each tag and attribute in the text itself.
 */
final class XmlParser extends DefaultHandler2 {
  private static final Pattern ATTRIBUTE_PATTERN =
      Pattern.compile("\\s++([^\\s=>]++)\\s*+=\\s*+(\"[^\"]*+\"|'[^']*+')");
  private static final Map<String, String> OTHER_MARKUP_DELIMITERS =
      Map.of("<!--", "-->", "<![CDATA[", "]]>", "<?", "?>", "</", ">");

  private record OpenElement(XmlElement element, StringBuilder text) {}

  private final String text;
  private final Deque<OpenElement> openElements = new ArrayDeque<>();
  private @Nullable Locator locator;
  private @Nullable XmlElement root;
  private int offset;
  private int line = 1;
  private int lineStartOffset;

  private XmlParser(String text) {
    this.text = text;
  }

  static XmlElement parse(String text) throws SAXParseException {
    var handler = new XmlParser(text);
    try {
      SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
      factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      XMLReader reader = factory.newSAXParser().getXMLReader();
      reader.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
      reader.setProperty("http://xml.org/sax/properties/lexical-handler", handler);
      reader.setProperty("http://apache.org/xml/properties/locale", Locale.ROOT);
      reader.setContentHandler(handler);
      reader.setErrorHandler(handler);
      reader.parse(new InputSource(new StringReader(text)));
      return requireNonNull(handler.root);
    } catch (SAXParseException e) {
      throw e;
    } catch (SAXException | IOException e) {
      throw new SAXParseException("This markup cannot stand here.", handler.locator, e);
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void setDocumentLocator(Locator locator) {
    this.locator = locator;
  }

  /**
   * Rejects any DOCTYPE. The parser calls this before it reads anything that the DOCTYPE declares
   * or references.
   */
  @Override
  public void startDTD(String name, String publicId, String systemId) throws SAXException {
    throw new SAXParseException(
        "DTDs and entities are never loaded. Remove the DOCTYPE declaration.", locator);
  }

  @Override
  public void startElement(String uri, String localName, String tag, Attributes parsedAttributes)
      throws SAXException {
    if (openElements.size() == WorkflowSource.MAX_DEPTH) {
      throw new SAXParseException(
          "Elements are nested more than " + WorkflowSource.MAX_DEPTH + " levels deep.", locator);
    }
    // XML 1.1 has additional line endings, which would make the offsets here disagree with the
    // parser's.
    if (locator instanceof Locator2 versionedLocator
        && !"1.0".equals(versionedLocator.getXMLVersion())) {
      throw new SAXParseException("Only XML 1.0 is supported.", null, null, 1, 1);
    }
    SourcePosition position = advanceTo(findNextStartTag());
    advanceTo(offset + 1 + tag.length());
    Map<String, XmlAttribute> attributes = new LinkedHashMap<>();
    Matcher attributeMatcher = ATTRIBUTE_PATTERN.matcher(text);
    while (attributeMatcher.region(offset, text.length()).lookingAt()) {
      SourcePosition start = advanceTo(attributeMatcher.start(2) + 1);
      String rawValue = text.substring(offset, attributeMatcher.end(2) - 1);
      attributes.put(
          attributeMatcher.group(1),
          XmlAttribute.of(parsedAttributes.getValue(attributeMatcher.group(1)), rawValue, start));
      advanceTo(attributeMatcher.end());
    }
    openElements.push(
        new OpenElement(
            new XmlElement(tag, position, attributes, new ArrayList<>(), ""), new StringBuilder()));
  }

  @Override
  public void characters(char[] characters, int start, int length) {
    openElements.element().text().append(characters, start, length);
  }

  @Override
  public void endElement(String uri, String localName, String tag) {
    OpenElement closedElement = openElements.pop();
    XmlElement partialElement = closedElement.element();
    root =
        new XmlElement(
            tag,
            partialElement.position(),
            partialElement.attributes(),
            partialElement.children(),
            closedElement.text().toString());
    if (!openElements.isEmpty()) {
      openElements.element().element().children().add(root);
    }
  }

  private int findNextStartTag() {
    int start = text.indexOf('<', offset);
    for (int end = findEndOfOtherMarkup(start); end >= 0; end = findEndOfOtherMarkup(start)) {
      start = text.indexOf('<', end);
    }
    return start;
  }

  private int findEndOfOtherMarkup(int start) {
    for (Map.Entry<String, String> markup : OTHER_MARKUP_DELIMITERS.entrySet()) {
      if (text.startsWith(markup.getKey(), start)) {
        return text.indexOf(markup.getValue(), start + markup.getKey().length());
      }
    }
    return -1;
  }

  private SourcePosition advanceTo(int targetOffset) {
    for (; offset < targetOffset; offset++) {
      if (text.charAt(offset) == '\n') {
        line++;
        lineStartOffset = offset + 1;
      }
    }
    return new SourcePosition(line, offset - lineStartOffset + 1);
  }
}
