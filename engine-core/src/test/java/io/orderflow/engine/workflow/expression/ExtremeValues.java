package io.orderflow.engine.workflow.expression;

import io.orderflow.common.message.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** JSON values at the limits of what an event can carry, for property tests. */
public final class ExtremeValues {
  public static final List<JsonNode> ALL = createValues();

  private ExtremeValues() {}

  private static List<JsonNode> createValues() {
    var values = new ArrayList<JsonNode>();
    Stream.of(
            """
            100e2147483647 -100e2147483647 1e-2147483647 0e2147483647 0e-2147483647 1e1000 1e-1000
            9e999 -0.0 0 1 -1 2 0.5 2147483648 -9223372036854775808 9223372036854775808 253402300799
            null true [] {} [null] [100e2147483647,1e-2147483647,0] {"a":100e2147483647} [[],{}]
            """
                .strip()
                .split("\\s+", -1))
        .forEach(json -> values.add(Json.MAPPER.readTree(json)));
    Stream.of(
            "9".repeat(1000),
            "0." + "1".repeat(998),
            "1".repeat(990) + "e214748364",
            "[".repeat(450) + "]".repeat(450),
            "{\"a\":".repeat(450) + "1" + "}".repeat(450))
        .forEach(json -> values.add(Json.MAPPER.readTree(json)));
    Stream.of(
            "",
            "\0",
            "\ud800",
            "\udc00\ud800",
            "a😀\ud83d",
            "[\ud800-\udfff]\\",
            "(".repeat(499) + ")".repeat(499),
            "İ".repeat(200_000),
            "9".repeat(200_000),
            "100e2147483647",
            "NaN",
            "+999999999-12-31T23:59:59-18:00",
            "9999-12-31T23:59:59.999999999Z",
            "0001-01-01T00:00:00+18:00",
            "2027-02-30T25:00:00Z",
            "2027-01-31 08:00+01+0200",
            "PT-2562047788015215H-30M-8S",
            "PT87660000H",
            "99999999999999999999999d",
            "-18:00")
        .forEach(text -> values.add(StringNode.valueOf(text)));
    values.add(JsonValues.createList(IntStream.range(0, 20_000).mapToObj(DecimalArithmetic::of)));
    values.add(JsonValues.createList(List.copyOf(values).stream().filter(JsonNode::isString)));
    return List.copyOf(values);
  }
}
