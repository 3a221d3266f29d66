package io.orderflow.engine.workflow.yaml;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Tag;

/** Parses YAML text into a node tree, and aborts as soon as the depth or size limit is exceeded. */
final class YamlTreeParser {
  private static final String MERGE_KEY = "<<";
  private static final Pattern NO_BREAK_SPACE = Pattern.compile("^(?:-|[\\w-]+:)?\\xA0");
  private static final int NODE_BYTES = 8;
  private static final String QUOTING_HINT =
      " If a value starts with one of ! & * ' \" or holds ': ' or ' #', or has ${…} inside [ ] or"
          + " { }, put all of it in quotes.";

  /** A node with its estimated size and its height after alias expansion. */
  private record SizedNode(YamlNode node, long expandedBytes, int height) {}

  private final String text;
  private final int[] codePoints;
  private final WorkflowBuilder builder;
  private final Iterator<Event> events;
  private final Map<String, SizedNode> anchors = new HashMap<>();
  private long aliasBytes;

  YamlTreeParser(String text, WorkflowBuilder builder) {
    this.text = text;
    this.codePoints = text.codePoints().toArray();
    this.builder = builder;
    // Buffer the whole text. With a smaller buffer, scanning time is quadratic in a scalar's
    // length.
    var settings = LoadSettings.builder().setBufferSize(text.length() + 1).build();
    this.events = new Parse(settings).parseString(text).iterator();
  }

  /** Returns the root node, or empty after an unrecoverable syntax error. */
  Optional<YamlNode> parseTree() {
    try {
      return Optional.of(parseDocument());
    } catch (YamlSyntaxException e) {
      builder.reportError(new SourcePosition(e.line, e.column), e.reason);
    } catch (MarkedYamlEngineException e) {
      String context =
          e.getContextMark()
              .map(mark -> " (" + e.getContext() + " from line " + (mark.getLine() + 1) + ")")
              .orElse("");
      builder.reportError(
          toPosition(e.getProblemMark()),
          "this is not YAML: "
              + e.getProblem()
              + context
              + ". Indent with spaces, evenly."
              + QUOTING_HINT);
    } catch (ReaderException e) {
      String precedingText = text.substring(0, Math.max(0, text.indexOf(e.getCodePoint())));
      builder.reportError(
          SourcePosition.ofTextEnd(precedingText),
          "YAML does not allow the character U+%04X. Remove it.".formatted(e.getCodePoint()));
    } catch (YamlEngineException | NumberFormatException e) {
      builder.reportError(SourcePosition.START, "this is not YAML: " + e.getMessage());
    }
    return Optional.empty();
  }

  private YamlNode parseDocument() {
    YamlNode root = null;
    while (events.hasNext()) {
      Event event = events.next();
      boolean isBlank = event instanceof ScalarEvent scalar && scalar.getValue().isEmpty();
      if (event instanceof NodeEvent start && !isBlank) {
        if (root != null) {
          throw new YamlSyntaxException(
              getStartPosition(event), "a file holds one workflow. Move this one to its own file.");
        }
        root = parseNode(start, 1).node();
      }
    }
    if (root == null) {
      throw new YamlSyntaxException(
          SourcePosition.START, "the file is empty. A workflow needs 'steps'.");
    }
    return root;
  }

  private SizedNode parseNode(NodeEvent event, int depth) {
    if (event instanceof AliasEvent alias) {
      return resolveAlias(alias, depth);
    }
    SizedNode sizedNode;
    if (event instanceof CollectionStartEvent start) {
      checkDepth(event, depth);
      start.getTag().ifPresent(tag -> rejectTag(event, tag));
      sizedNode = parseCollection(start, depth);
    } else {
      sizedNode = parseScalar((ScalarEvent) event);
    }
    event.getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), sizedNode));
    return sizedNode;
  }

  private SizedNode resolveAlias(AliasEvent alias, int depth) {
    String name = alias.getAlias().getValue();
    SizedNode target = anchors.get(name);
    if (target == null) {
      throw new YamlSyntaxException(
          getStartPosition(alias),
          "no anchor "
              + Strings.quote("&" + name)
              + " is complete before this alias."
              + QUOTING_HINT);
    }
    checkDepth(alias, depth + target.height() - 1);
    aliasBytes += target.expandedBytes();
    if (aliasBytes > WorkflowSource.MAX_BYTES) {
      throw new YamlSyntaxException(
          getStartPosition(alias),
          "the aliases expand to more than 1 MiB. Move what repeats to a workflow, and 'call' it.");
    }
    return target;
  }

  private SizedNode parseScalar(ScalarEvent event) {
    event
        .getTag()
        .filter(tag -> !tag.equals(Tag.STR.getValue()))
        .ifPresent(tag -> rejectTag(event, tag));
    int end = event.getEndMark().orElseThrow().getIndex();
    if (event.isPlain()
        && new String(codePoints, end, Math.min(4, codePoints.length - end)).equals(" #${")) {
      builder.reportError(
          getStartPosition(event),
          "' #' starts a comment, which cuts this text short. Put it in quotes.");
    }
    if (event.isPlain() && NO_BREAK_SPACE.matcher(event.getValue()).find()) {
      throw new YamlSyntaxException(
          getStartPosition(event),
          "this has a no-break space (U+00A0), as text copied from a page may. Use plain spaces.");
    }
    if (!Strings.isWellFormed(event.getValue())) {
      builder.reportError(
          getStartPosition(event),
          "this text has half of a surrogate pair. Write the character itself.");
    }
    boolean plain = event.isPlain() && event.getTag().isEmpty();
    return new SizedNode(
        new YamlNode.Scalar(getStartPosition(event), event.getValue(), plain),
        NODE_BYTES + event.getValue().length(),
        0);
  }

  private SizedNode parseCollection(CollectionStartEvent start, int depth) {
    var children = new ArrayList<YamlNode>();
    long expandedBytes = NODE_BYTES;
    int height = 0;
    while (events.next() instanceof NodeEvent event) {
      SizedNode child = parseNode(event, depth + 1);
      children.add(child.node());
      expandedBytes += child.expandedBytes();
      height = Math.max(height, child.height());
    }
    YamlNode node =
        start.getEventId() == Event.ID.SequenceStart
            ? new YamlNode.Sequence(getStartPosition(start), children)
            : new YamlNode.Mapping(getStartPosition(start), buildEntries(children));
    return new SizedNode(node, expandedBytes, height + 1);
  }

  private Map<String, YamlNode.Entry> buildEntries(List<YamlNode> keysAndValues) {
    var entries = new LinkedHashMap<String, YamlNode.Entry>();
    var keyPositions = new HashMap<String, SourcePosition>();
    for (int i = 0; i < keysAndValues.size(); i += 2) {
      YamlNode value = keysAndValues.get(i + 1);
      if (!(keysAndValues.get(i) instanceof YamlNode.Scalar key)) {
        builder.reportError(keysAndValues.get(i).position(), "a key must be text." + QUOTING_HINT);
      } else if (keyPositions.putIfAbsent(key.text(), key.position()) != null) {
        builder.reportError(
            key.position(),
            "%s is given twice, first in line %d. If a new step starts here, put '- ' before it."
                .formatted(
                    Strings.quote(key.text()),
                    requireNonNull(keyPositions.get(key.text())).line()));
      } else if (key.plain() && key.text().equals(MERGE_KEY)) {
        mergeEntries(value, entries);
      } else {
        entries.put(key.text(), new YamlNode.Entry(key.position(), value));
      }
    }
    return entries;
  }

  private void mergeEntries(YamlNode source, Map<String, YamlNode.Entry> entries) {
    switch (source) {
      case YamlNode.Sequence sequence ->
          sequence.items().forEach(item -> mergeEntries(item, entries));
      case YamlNode.Mapping mapping -> mapping.entries().forEach(entries::putIfAbsent);
      case YamlNode.Scalar _ ->
          builder.reportError(source.position(), "'<<' merges a mapping, as in <<: *name.");
    }
  }

  private static void checkDepth(Event event, int depth) {
    if (depth > WorkflowSource.MAX_DEPTH) {
      throw new YamlSyntaxException(
          getStartPosition(event),
          "this is nested more than %d levels deep. Move a part to another workflow, and 'call' it."
              .formatted(WorkflowSource.MAX_DEPTH));
    }
  }

  private static void rejectTag(Event event, String tag) {
    throw new YamlSyntaxException(
        getStartPosition(event),
        Strings.quote(tag) + " is read as a YAML tag, which workflows do not use." + QUOTING_HINT);
  }

  private static SourcePosition getStartPosition(Event event) {
    return toPosition(event.getStartMark());
  }

  private static SourcePosition toPosition(Optional<Mark> mark) {
    return mark.map(presentMark ->
            new SourcePosition(presentMark.getLine() + 1, presentMark.getColumn() + 1))
        .orElse(SourcePosition.START);
  }

  private static final class YamlSyntaxException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final int line;
    final int column;
    final String reason;

    YamlSyntaxException(SourcePosition position, String reason) {
      super(reason, null, false, false);
      this.line = position.line();
      this.column = position.column();
      this.reason = reason;
    }
  }
}
