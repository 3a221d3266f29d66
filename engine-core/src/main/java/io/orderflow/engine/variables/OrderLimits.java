package io.orderflow.engine.variables;

/**
 * The resource limits of one order.
 *
 * @param maxVariablesBytes the maximum size of the variables as JSON
 * @param maxJsonDepth the maximum nesting depth of objects and lists in variables
 * @param maxForEachItems the maximum number of items in one {@code foreach}
 * @param maxRecursionOrders the maximum number of orders in one recursion
 */
public record OrderLimits(
    int maxVariablesBytes,
    int maxJsonDepth,
    int maxForEachItems,
    int maxCallDepth,
    int maxRecursionOrders) {
  public static final OrderLimits DEFAULT = new OrderLimits(512 * 1024, 64, 50_000, 32, 10_000);

  /** The maximum length of a group key, a session or another name that an expression returns. */
  public static final int MAX_NAME_LENGTH = 1024;

  /**
   * The maximum number of consecutive iterations without a wait in a {@code repeat} that has no
   * {@code max}.
   */
  public static final int MAX_IDLE_ITERATIONS = 10_000;

  /** The maximum number of consecutive steps without a wait in one order. */
  public static final int MAX_IDLE_STEPS = 1_000_000;

  /**
   * Returns the limit on open iterations over all {@code foreach} steps of an order. One
   * transaction must be able to cancel them all.
   */
  public int getMaxOpenIterations() {
    return 3 * maxForEachItems;
  }
}
