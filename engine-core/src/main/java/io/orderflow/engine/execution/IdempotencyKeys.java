package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.orderflow.engine.frames.Frame;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.workflow.Action;
import java.nio.ByteBuffer;
import java.util.TreeSet;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/**
 * Derives the key that names a step's work. It depends only on the order's key scope, the step id,
 * and the iteration of each enclosing loop, so no retry changes it. Changing the derivation would
 * change the keys of open orders.
 */
final class IdempotencyKeys {
  /** The key format of new orders. Format 0 names a step by its position. */
  static final int CURRENT_FORMAT = 1;

  /**
   * The characters of a UUID that hold its timestamp. Keeping them keeps a database index compact.
   */
  private static final int TIMESTAMP_LENGTH = 13;

  private IdempotencyKeys() {}

  static String createKey(OrderState order, Frame<?> frame, IterationStore iterations) {
    if (order.keyFormat == 0) {
      return appendPosition(new StringBuilder(order.runId), frame).toString();
    }
    Hasher hasher = Hashing.murmur3_128().newHasher();
    putString(hasher, order.workflow);
    putString(hasher, frame.getStep().id());
    for (Frame<?> child = frame, parent = frame.getParent();
        parent != null;
        child = parent, parent = parent.getParent()) {
      if (child.isIterationRoot()) {
        hasher
            .putInt(child.getChildIndex())
            .putLong(requireNonNull(iterations.findIteration(child.getScopeId())).itemHash);
      } else if (parent.getStep().action() instanceof Action.Repeat) {
        hasher.putInt(child.getChildIndex());
      }
    }
    String scope = requireNonNullElse(order.keyScope, order.runId);
    ByteBuffer hash = ByteBuffer.wrap(hasher.putUnencodedChars(scope).hash().asBytes());
    var uuid = new UUID(0x7000 | (hash.getLong() >>> 52), (hash.getLong() >>> 2) | Long.MIN_VALUE);
    return scope.substring(0, TIMESTAMP_LENGTH) + uuid.toString().substring(TIMESTAMP_LENGTH);
  }

  /**
   * Hashes a {@code foreach} item. The order of an object's fields and a number's notation do not
   * count.
   */
  static long hashItem(JsonNode item) {
    Hasher hasher = Hashing.sha256().newHasher();
    putValue(hasher, item);
    return hasher.hash().asLong();
  }

  private static void putValue(Hasher hasher, JsonNode value) {
    if (value.isObject()) {
      hasher.putChar('{').putInt(value.size());
      for (String name : new TreeSet<>(value.propertyNames())) {
        putString(hasher, name);
        putValue(hasher, value.get(name));
      }
    } else if (value.isArray()) {
      hasher.putChar('[').putInt(value.size());
      value.forEach(element -> putValue(hasher, element));
    } else if (value.isNumber()) {
      putString(hasher.putChar('#'), VariableScope.formatNumber(value.decimalValue()));
    } else {
      putString(
          hasher.putChar(value.isString() ? '"' : value.isNull() ? '0' : '?'), value.asString());
    }
  }

  private static void putString(Hasher hasher, String text) {
    hasher.putInt(text.length()).putUnencodedChars(text);
  }

  private static StringBuilder appendPosition(StringBuilder builder, Frame<?> frame) {
    Frame<?> parent = frame.getParent();
    return parent == null
        ? builder
        : appendPosition(builder, parent).append('-').append(frame.getChildIndex());
  }
}
