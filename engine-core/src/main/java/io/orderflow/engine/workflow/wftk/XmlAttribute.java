package io.orderflow.engine.workflow.wftk;

import io.orderflow.engine.workflow.compiler.SourcePosition;

/**
 * An XML attribute value and its position in the file.
 *
 * @param rawValue the value as written in the file, with character references unresolved
 */
record XmlAttribute(String value, String rawValue, SourcePosition startPosition) {
  /**
   * Creates an attribute and restores the line breaks that XML normalizes to spaces. Without them,
   * a {@code --} comment in a query would extend over the following lines.
   */
  static XmlAttribute of(String parsedValue, String rawValue, SourcePosition startPosition) {
    var value = new StringBuilder();
    for (int rawIndex = 0;
        rawIndex < rawValue.length();
        rawIndex = getNextRawIndex(rawValue, rawIndex)) {
      if (rawValue.charAt(rawIndex) == '&') {
        value.appendCodePoint(parsedValue.codePointAt(value.length()));
      } else {
        value.append(rawValue.charAt(rawIndex));
      }
    }
    return new XmlAttribute(value.toString(), rawValue, startPosition);
  }

  /** Returns the source position of the character at {@code offset} in {@code value}. */
  SourcePosition getPositionAt(int offset) {
    int line = startPosition.line();
    int column = startPosition.column();
    int rawIndex = 0;
    for (int i = 0; i < offset && rawIndex < rawValue.length(); ) {
      int nextRawIndex = getNextRawIndex(rawValue, rawIndex);
      i += rawValue.charAt(rawIndex) == '&' ? Character.charCount(value.codePointAt(i)) : 1;
      line += rawValue.charAt(rawIndex) == '\n' ? 1 : 0;
      column = rawValue.charAt(rawIndex) == '\n' ? 1 : column + nextRawIndex - rawIndex;
      rawIndex = nextRawIndex;
    }
    return new SourcePosition(line, column);
  }

  private static int getNextRawIndex(String rawValue, int index) {
    return (rawValue.charAt(index) == '&' ? rawValue.indexOf(';', index) : index) + 1;
  }
}
