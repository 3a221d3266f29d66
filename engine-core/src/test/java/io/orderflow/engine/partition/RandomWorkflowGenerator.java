package io.orderflow.engine.partition;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Generates random nested workflows as YAML. Their orders always end once all jobs, tasks and
 * signals are supplied.
 */
final class RandomWorkflowGenerator {
  private final Random random;
  private int nextNameIndex;

  /** Labels the groups around the step that is being generated. */
  private final List<String> gates = new ArrayList<>();

  RandomWorkflowGenerator(Random random) {
    this.random = random;
  }

  String generateWorkflow() {
    return "steps: " + generateSteps(3);
  }

  /**
   * Generates one group with a job or a child order beside other steps, so that keys often contend.
   */
  String generateContendedWorkflow() {
    gates.add("outer");
    return "steps: [{id: outer, group: key, cancel-grace: %s, steps: [{parallel: [{id: first, %s: %s%s}, {steps: %s}]}]}]"
        .formatted(
            JobTimeline.CANCEL_GRACE,
            pickRandom("job: b, input", "call: child, variables"),
            formatLabels(),
            pickRandom("", ", timeout: 2s", ", timeout: 2s, retry: 2"),
            generateSteps(1));
  }

  /** Returns the job input from which {@link JobTimeline} reads the group key and the gates. */
  private String formatLabels() {
    return "{key: '${key}', gates: " + gates + "}";
  }

  private String generateSteps(int depth) {
    return IntStream.rangeClosed(0, random.nextInt(3))
        .mapToObj(_ -> "{id: s" + nextNameIndex++ + ", " + generateStep(depth) + "}")
        .collect(Collectors.joining(", ", "[", "]"));
  }

  private String generateStep(int depth) {
    String step =
        (depth == 0 || random.nextInt(4) == 0) ? generateLeafStep() : generateBlockStep(depth - 1);
    return step
        + pickRandom(
            "",
            "",
            "",
            "",
            "",
            ", retry: {attempts: 2, delay: 2s}",
            ", on-failure: suspend",
            step.contains("sync") ? "" : pickRandom(", timeout: 2s", ", timeout: 20s"));
  }

  private String generateLeafStep() {
    String labels = formatLabels();
    String input = gates.isEmpty() ? "" : ", input: " + labels;
    return pickRandom(
        "job: a" + input,
        "job: a, run-timeout: 1s" + input,
        "job: b" + input,
        "job: b" + input,
        "noop: {}",
        "set: {x: 1}",
        "sleep: 3s",
        "await: go",
        "call: child, variables: " + labels,
        "add-order: child",
        "task: Look",
        "sync: meet, needs: {main: 2}, timeout: 9s",
        random.nextInt(3) == 0 ? "fail: planned" : "noop: {}");
  }

  private String generateBlockStep(int depth) {
    return switch (random.nextInt(9)) {
      case 0 -> "parallel: " + generateSteps(depth);
      case 1 ->
          "if: key == 'DE', then: " + generateSteps(depth) + ", else: " + generateSteps(depth);
      case 2 -> "try: " + generateSteps(depth) + ", catch: " + generateSteps(depth);
      case 3 ->
          "foreach: i"
              + nextNameIndex++
              + ", in: '[1, 2]', steps: "
              + generateSteps(depth)
              + pickRandom("", ", concurrency: 1", ", collect: '1', into: all");
      case 4 -> "repeat: " + generateSteps(depth) + ", until: key != 'FR', max: 2";
      case 5, 6 -> generateGraph(depth);
      // Nested locks are always acquired in tree order, so they cannot deadlock.
      default -> generateGroup(depth);
    };
  }

  private String generateGroup(int depth) {
    gates.add("g" + nextNameIndex++);
    String steps = generateSteps(depth);
    gates.removeLast();
    return "group: key, cancel-grace: "
        + JobTimeline.CANCEL_GRACE
        + ", steps: "
        + steps
        + pickRandom("", ", max-wait: 2s");
  }

  private String generateGraph(int depth) {
    int nodeCount = 2 + random.nextInt(4);
    List<String> nodeIds =
        IntStream.range(0, nodeCount).mapToObj(_ -> "n" + nextNameIndex++).toList();
    List<List<String>> inbound =
        IntStream.range(0, nodeCount).<List<String>>mapToObj(_ -> new ArrayList<>()).toList();
    List<String> nodes = new ArrayList<>();
    for (int from = 0; from < nodeCount; from++) {
      Map<String, List<String>> edges = new TreeMap<>();
      for (int to = from + 1; to < nodeCount; to++) {
        if (random.nextInt(3) > 0) {
          inbound.get(to).add(nodeIds.get(from));
          edges
              .computeIfAbsent(
                  pickRandom("on-success", "on-success", "on-error", "on-complete"),
                  _ -> new ArrayList<>())
              .add(
                  pickRandom(
                      nodeIds.get(to),
                      nodeIds.get(to),
                      "{to: " + nodeIds.get(to) + ", if: key == 'DE'}"));
        }
      }
      String join =
          inbound.get(from).size() < 2
              ? ""
              : ", join: "
                  + pickRandom(
                      "all", "one", "2", "active", inbound.get(from).subList(0, 2).toString())
                  + pickRandom("", ", cancel-rest: true");
      String edgeText =
          edges.entrySet().stream()
              .map(entry -> ", " + entry.getKey() + ": " + entry.getValue())
              .collect(Collectors.joining());
      nodes.add(
          nodeIds.get(from)
              + ": {"
              + generateStep(random.nextInt(depth + 1))
              + join
              + edgeText
              + "}");
    }
    return "graph: {" + String.join(", ", nodes) + "}";
  }

  private String pickRandom(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
