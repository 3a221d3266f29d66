package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.Json;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import org.snakeyaml.engine.v2.resolver.CoreScalarResolver;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.StringNode;

/** Resolves scalars by the YAML 1.2 core schema. Numbers keep all their digits. */
final class ScalarResolver {
  private static final Set<String> NULL_LITERALS = Set.of("", "~", "null", "Null", "NULL");
  private static final int MAX_NUMBER_LENGTH = 900;

  private ScalarResolver() {}

  /**
   * Converts {@code scalar} to JSON. Returns a missing node for a number that JSON cannot
   * represent, such as {@code .inf}.
   */
  static JsonNode resolveScalar(YamlNode.Scalar scalar) {
    String text = scalar.text();
    if (!scalar.plain()) {
      return StringNode.valueOf(text);
    }
    if (NULL_LITERALS.contains(text)) {
      return NullNode.getInstance();
    }
    if (CoreScalarResolver.BOOL.matcher(text).matches()) {
      return BooleanNode.valueOf(Boolean.parseBoolean(text));
    }
    boolean isNumber =
        CoreScalarResolver.INT.matcher(text).matches()
            || CoreScalarResolver.FLOAT.matcher(text).matches();
    return isNumber ? parseNumber(text) : StringNode.valueOf(text);
  }

  private static JsonNode parseNumber(String text) {
    if (text.length() > MAX_NUMBER_LENGTH) {
      return MissingNode.getInstance();
    }
    try {
      int radix = text.startsWith("0x") ? 16 : text.startsWith("0o") ? 8 : 10;
      Number number = radix == 10 ? new BigDecimal(text) : new BigInteger(text.substring(2), radix);
      return Json.MAPPER.readTree(number.toString());
    } catch (NumberFormatException | JacksonException _) {
      return MissingNode.getInstance();
    }
  }
}
