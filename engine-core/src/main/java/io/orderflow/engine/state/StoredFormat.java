package io.orderflow.engine.state;

import java.util.Map;
import java.util.Set;

/**
 * The formats of state and internal messages that one release supports.
 *
 * <p>To add a property, a type id or an enum constant, raise {@code newest} in {@link #CURRENT} and
 * list the new name under that number. The property must be absent while it has its default value.
 * An input that would store such a name is then deferred until every partition runs a release that
 * reads it.
 *
 * @param initial the format in which a partition writes until it knows what the others read
 * @param newest the highest format that the release reads
 * @param addedNames for each format above {@code initial}, the names that earlier ones lack
 */
public record StoredFormat(int initial, int newest, Map<Integer, Set<String>> addedNames) {
  /**
   * Format 1 is only read. Its release does not announce its format, so it cannot run beside this
   * one.
   */
  public static final StoredFormat CURRENT = new StoredFormat(2, 2, Map.of());
}
