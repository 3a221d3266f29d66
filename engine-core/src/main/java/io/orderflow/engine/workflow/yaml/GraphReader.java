package io.orderflow.engine.workflow.yaml;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.GraphNode;
import io.orderflow.engine.workflow.Join;
import io.orderflow.engine.workflow.compiler.GraphBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads the nodes of a {@code graph}, which are steps with edges and a join. */
final class GraphReader {
  static final List<String> NODE_KEYS =
      List.of("on-success", "on-error", "on-complete", "join", "cancel-rest");
  static final List<String> EDGE_KEYS = List.of("to", "if");

  private static final Map<String, Join> NAMED_JOINS =
      Map.of("all", Join.ALL, "one", new Join.Count(1), "active", new Join.Active());

  private GraphReader() {}

  static Action readGraph(YamlMapping step) {
    YamlValue nodes = step.getValue("graph");
    GraphBuilder graphBuilder = nodes.builder().createGraphBuilder();
    nodes.readEntries("a mapping of names to steps").entrySet().stream()
        .takeWhile(_ -> !nodes.builder().isErrorLimitReached())
        .forEach(entry -> readNode(graphBuilder, entry.getKey(), entry.getValue()));
    return graphBuilder.build();
  }

  private static void readNode(GraphBuilder graphBuilder, String name, YamlValue value) {
    if (name.isBlank()) {
      value.reportError("a node needs a name.");
    }
    StepReader.ParsedStep parsedStep = StepReader.readStep(value, NODE_KEYS);
    YamlMapping nodeFields = parsedStep.fields();
    var edges = new ArrayList<GraphBuilder.NamedEdge>();
    for (GraphNode.Trigger trigger : GraphNode.Trigger.values()) {
      YamlValue targets = nodeFields.getValue("on-" + trigger.name().toLowerCase(Locale.ROOT));
      List<YamlValue> items =
          targets.hasText() ? List.of(targets) : targets.readItems("a list of nodes");
      items.forEach(item -> readEdge(trigger, item).ifPresent(edges::add));
    }
    graphBuilder.addNode(name, parsedStep.step(), edges);
    if (nodeFields.hasKey("cancel-rest") || nodeFields.hasKey("join")) {
      readJoin(
          graphBuilder,
          name,
          nodeFields.requireValue("join"),
          nodeFields.getValue("cancel-rest").readBoolean());
    }
  }

  private static Optional<GraphBuilder.NamedEdge> readEdge(
      GraphNode.Trigger trigger, YamlValue value) {
    YamlValue target = value;
    Expression condition = null;
    if (value.isMapping()) {
      YamlMapping edgeFields = value.readMapping(EDGE_KEYS);
      target = edgeFields.requireValue("to");
      condition = edgeFields.getValue("if").readOptional(ExpressionReader::readCondition);
    }
    if (!target.hasText()) {
      target.reportMismatch("the name of a node");
      return Optional.empty();
    }
    return Optional.of(
        new GraphBuilder.NamedEdge(target.getPosition(), trigger, target.getRawText(), condition));
  }

  private static void readJoin(
      GraphBuilder graphBuilder, String nodeName, YamlValue value, boolean cancelRemaining) {
    if (value.isList() && !value.readItems("a list").isEmpty()) {
      graphBuilder.setJoin(
          nodeName,
          value.getPosition(),
          value.readItems("a list").stream().map(YamlValue::readName).toList(),
          cancelRemaining);
      return;
    }
    Join join =
        value.resolveScalar().isNumber()
            ? new Join.Count(value.readPositiveInt())
            : NAMED_JOINS.get(value.getRawText());
    if (join == null) {
      value.reportMismatch("all, one, active, a number or a list of inbound nodes");
    }
    graphBuilder.setJoin(
        nodeName, value.getPosition(), requireNonNullElse(join, Join.ALL), cancelRemaining);
  }
}
