package io.orderflow.platform.settings;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Matches names against property keys as Spring binds them: it removes spaces from a key, and
 * lowercases a key from an environment variable.
 */
public final class PropertyNames {
  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]+");

  private PropertyNames() {}

  /** Returns the same string for {@code min-excess}, {@code minExcess} and {@code MIN_EXCESS}. */
  public static String canonicalize(String name) {
    return PUNCTUATION.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
  }

  /**
   * Looks up {@code name}, which comes from a workflow, in {@code settings}: by exact key first,
   * then by canonical form.
   */
  public static <V> Optional<V> findByName(Map<String, V> settings, String name) {
    String canonicalName = canonicalize(name);
    return Optional.ofNullable(settings.get(name))
        .or(() ->
            settings.entrySet().stream()
                .filter(entry -> canonicalize(entry.getKey()).equals(canonicalName))
                .map(Map.Entry::getValue)
                .findFirst());
  }

  /** Converts {@code name} to kebab case: {@code Goods in} becomes {@code goods-in}. */
  public static String toKebabCase(String name) {
    return PUNCTUATION.matcher(name.strip().toLowerCase(Locale.ROOT)).replaceAll("-");
  }

  /**
   * Returns the property under {@code mapProperty} that {@link #findByName} matches for {@code
   * name}. Non-ASCII letters require bracket notation.
   */
  public static String formatMapPropertyName(String mapProperty, String name) {
    String key = toKebabCase(name);
    return key.matches("[a-z0-9-]+") ? mapProperty + "." + key : mapProperty + "[" + key + "]";
  }
}
