package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.frames.Frame;
import io.orderflow.engine.frames.StepVariables;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.variables.CopyOnWriteVariables;
import io.orderflow.engine.variables.JsonSizeValidator;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.engine.variables.ReservedVariables;
import io.orderflow.engine.variables.ResultBudget;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.variables.VariableUpdate;
import io.orderflow.engine.workflow.VariablePath;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Resolves the variables visible to each step of one order, and stores their updates. */
final class VariableStore implements StepVariables {
  private static final int MAX_INLINE_BYTES = 1024;

  private final OrderState order;
  private final IterationStore iterationStore;
  private final CachingStateStore store;
  private final OrderLimits limits;

  VariableStore(
      OrderState order,
      IterationStore iterationStore,
      CachingStateStore store,
      OrderLimits limits) {
    this.order = order;
    this.iterationStore = iterationStore;
    this.store = store;
    this.limits = limits;
  }

  ObjectNode getOrderVariables() {
    return order.variables != null
        ? order.variables
        : store.getRequired(createKey(), ObjectNode.class);
  }

  @Override
  public VariableScope getScope(Frame<?> frame) {
    return new VariableScope(order, createWorkingCopy(frame, false).getVariables());
  }

  @Override
  public ObjectNode getRequestVariables(Frame<?> frame) {
    return createWorkingCopy(frame, true).getVariables();
  }

  @Override
  public void mergeResult(Frame<?> frame, @Nullable ObjectNode result) {
    if (result != null && !result.isEmpty()) {
      applyUpdates(frame, VariableUpdate.createMergeUpdates(result, getScope(frame).variables()));
    }
  }

  @Override
  public void applyUpdates(Frame<?> frame, List<VariableUpdate> updates) {
    ObjectNode previousVariables = getScope(frame).variables();
    ReservedVariables.checkWrites(order, updates);
    updates.forEach(update -> validateParents(update.path(), previousVariables));
    for (Frame<?> ancestor = frame.getParent(); ancestor != null; ancestor = ancestor.getParent()) {
      ancestor.validateUpdates(updates, previousVariables);
    }
    if (frame.getScopeId() == 0) {
      replaceVariables(
          new CopyOnWriteVariables(getOrderVariables()).applyUpdate(updates).getVariables());
      return;
    }
    IterationState iteration = requireNonNull(iterationStore.findIteration(frame.getScopeId()));
    List<VariableUpdate> combinedUpdates = combineUpdates(iteration.updates, updates);
    JsonSizeValidator.validateSize(
        new CopyOnWriteVariables(Json.createObject()).applyUpdate(combinedUpdates).getVariables(),
        "The item's variables",
        limits);
    iteration.updates = combinedUpdates;
    iterationStore.markDirty(frame.getScopeId());
  }

  /** Sets the variables of a new order, or fails if they redefine a predefined variable. */
  void initialize(ObjectNode variables) {
    ReservedVariables.checkInitialVariables(order, variables);
    replaceVariables(variables);
  }

  private void replaceVariables(ObjectNode variables) {
    if (JsonSizeValidator.validateSize(variables, "The order's variables", limits)
        > MAX_INLINE_BYTES) {
      store.put(createKey(), variables);
      order.variables = null;
    } else {
      deleteLargeVariables();
      order.variables = variables;
    }
  }

  void deleteLargeVariables() {
    if (order.variables == null) {
      store.delete(createKey());
    }
  }

  private CopyOnWriteVariables createWorkingCopy(Frame<?> frame, boolean forRequest) {
    if (frame.getParent() == null) {
      return new CopyOnWriteVariables(getOrderVariables());
    }
    CopyOnWriteVariables workingCopy = createWorkingCopy(frame.getParent(), forRequest);
    frame.getParent().overlayVariables(workingCopy, forRequest);
    return frame.isIterationRoot()
        ? workingCopy.applyUpdate(
            requireNonNull(iterationStore.findIteration(frame.getScopeId())).updates)
        : workingCopy;
  }

  /** Returns the {@code previousUpdates} that are not overwritten, followed by {@code updates}. */
  private static List<VariableUpdate> combineUpdates(
      List<VariableUpdate> previousUpdates, List<VariableUpdate> updates) {
    Set<List<String>> updatedPaths =
        updates.stream().map(update -> update.path().names()).collect(Collectors.toSet());
    Predicate<List<String>> isVisible =
        names ->
            IntStream.rangeClosed(1, names.size())
                .noneMatch(length -> updatedPaths.contains(names.subList(0, length)));
    return Stream.concat(
            previousUpdates.stream().filter(update -> isVisible.test(update.path().names())),
            updates.stream())
        .toList();
  }

  private static void validateParents(VariablePath path, ObjectNode variables) {
    JsonNode parent = variables;
    for (String name : path.names().subList(0, path.names().size() - 1)) {
      parent = parent.path(name);
      if (!parent.isObject() && !parent.isMissingNode() && !parent.isNull()) {
        throw new StepFailedException(
            StepFailedException.INVALID_VARIABLES,
            "Cannot write "
                + Strings.quote(path.toString())
                + ", because "
                + Strings.quote(name)
                + " is "
                + Json.describeValue(parent)
                + ", not an object.");
      }
    }
  }

  private StateKey createKey() {
    return KeyPrefix.LARGE_VARIABLES.toKey().append(order.runId);
  }

  @Override
  public ResultBudget computeResultBudget(Frame<?> frame, VariablePath into) {
    CopyOnWriteVariables variables =
        frame.getScopeId() == 0
            ? new CopyOnWriteVariables(getOrderVariables())
            : new CopyOnWriteVariables(Json.createObject())
                .applyUpdate(
                    requireNonNull(iterationStore.findIteration(frame.getScopeId())).updates);
    return ResultBudget.computeRemaining(variables, into, limits);
  }
}
