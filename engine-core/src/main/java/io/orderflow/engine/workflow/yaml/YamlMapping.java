package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A YAML mapping with a fixed set of keys. The constructor reports unknown keys. */
final class YamlMapping {
  private final YamlValue mapping;
  private final String ownerName;
  private final Map<String, YamlValue> entries;
  private final Set<String> misspelledKeys = new HashSet<>();

  YamlMapping(YamlValue mapping, String ownerName, List<String> allowedKeys) {
    this.mapping = mapping;
    this.ownerName = ownerName;
    this.entries = mapping.readEntries("a mapping with the keys " + String.join(", ", allowedKeys));
    entries.forEach((key, value) -> {
      if (!allowedKeys.contains(key)) {
        SpellingSuggester.findClosestMatch(key, allowedKeys).ifPresent(misspelledKeys::add);
        value.reportErrorAtKey(
            "unknown key %s in %s. %s"
                .formatted(
                    value.name(),
                    ownerName,
                    SpellingSuggester.formatSuggestion(key, allowedKeys, "Known keys")));
      }
    });
  }

  YamlValue getValue(String key) {
    YamlValue value = entries.get(key);
    return value != null
        ? value
        : new YamlValue(Strings.quote(key), mapping.getPosition(), null, mapping.builder());
  }

  boolean hasKey(String key) {
    return entries.containsKey(key);
  }

  YamlValue requireValue(String key) {
    requireOneOf(key);
    return getValue(key);
  }

  /**
   * Reports an error if all {@code keys} are absent, unless a misspelling or a wrong type has
   * already been reported.
   */
  void requireOneOf(String... keys) {
    if (mapping.isMapping()
        && Stream.of(keys).noneMatch(key -> hasKey(key) || misspelledKeys.contains(key))) {
      String expected =
          keys.length > 2
              ? "one of the keys " + String.join(", ", keys)
              : "'" + String.join("' or '", keys) + "'";
      mapping.reportError(ownerName + " needs " + expected + ".");
    }
  }
}
