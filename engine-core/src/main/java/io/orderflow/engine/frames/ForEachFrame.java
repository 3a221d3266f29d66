package io.orderflow.engine.frames;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.variables.CopyOnWriteVariables;
import io.orderflow.engine.variables.JsonSizeValidator;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.variables.VariableUpdate;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.VariablePath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Runs its body once for each item of a list. The list, each iteration and each result are stored
 * under separate keys.
 */
final class ForEachFrame extends BlockFrame<Action.ForEach> {
  @JsonProperty("size")
  int itemCount;

  @JsonProperty("launched")
  int startedCount;

  @JsonProperty("open")
  int openCount;

  /** The scope id of the first iteration. The others follow consecutively. */
  @JsonProperty("firstScope")
  long firstScopeId;

  long collectedBytes;

  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    OrderLimits limits = context.getLimits();
    JsonNode list =
        context
            .getVariables()
            .getScope(this)
            .evaluate(getAction().items(), JsonNode::isArray, "a list");
    if (list.size() > limits.maxForEachItems()) {
      throw new StepFailedException(
          StepFailedException.TOO_LARGE,
          Strings.quote(getAction().items().source())
              + " has "
              + list.size()
              + " items, but the limit is "
              + limits.maxForEachItems()
              + ".");
    }
    JsonSizeValidator.validateSize(list, "The list", limits);
    context.getIterations().putList(this, list);
    itemCount = list.size();
    firstScopeId = context.allocateFrameIds(itemCount);
    onContinue(context);
  }

  @Override
  void onContinue(FrameContext context) {
    Integer concurrency = getAction().concurrency();
    // Without a concurrency limit all iterations count as started at once, so a failure skips none.
    boolean hasMoreItems = startedCount < itemCount && (concurrency == null || failure == null);
    if (hasMoreItems && (concurrency == null || openCount < concurrency)) {
      startIteration(context);
      context.scheduleFrame(this);
    } else if (!hasMoreItems && openCount == 0) {
      Action.Assignment collect = getAction().collect();
      if (failure == null && collect != null) {
        context
            .getVariables()
            .applyUpdates(
                this, List.of(new VariableUpdate(collect.target(), loadResults(context))));
      }
      endStep(context, failure);
    }
  }

  @Override
  void onChildEnded(FrameContext context, Frame<?> body, @Nullable Failure iterationFailure) {
    openCount--;
    recordFirstFailure(iterationFailure);
    Action.Assignment collect = getAction().collect();
    if (failure == null && collect != null) {
      recordFirstFailure(
          StepFailedException.catchFailure(() -> storeResult(context, body, collect.value())));
    }
  }

  @Override
  void onChildCancelled(Frame<?> body) {
    openCount--;
  }

  @Override
  boolean hasOpenChildren() {
    return openCount > 0;
  }

  @Override
  void releaseResources(FrameContext context) {
    super.releaseResources(context);
    context.getIterations().deleteList(this);
    for (int index = 0; collectedBytes > 0 && index < startedCount; index++) {
      context.getIterations().deleteResult(firstScopeId + index);
    }
    startedCount = 0;
    collectedBytes = 0;
  }

  @Override
  public void overlayVariables(CopyOnWriteVariables workingCopy, boolean forRequest) {
    if (forRequest) {
      getAction().items().asPath().ifPresent(workingCopy::removeVariable);
    }
  }

  @Override
  public Step getChildStep(int index) {
    return getAction().body();
  }

  @Override
  public List<Frame<?>> getOpenChildren(FrameContext context) {
    List<Frame<?>> bodies = new ArrayList<>();
    // Search backwards, because with a low concurrency the open iterations are the last ones
    // started.
    for (int index = startedCount - 1; bodies.size() < openCount; index--) {
      Frame<?> body = context.getIterations().findBody(firstScopeId + index);
      if (body != null) {
        bodies.add(body);
      }
    }
    Collections.reverse(bodies);
    return bodies;
  }

  private void startIteration(FrameContext context) {
    int maxOpenIterations = context.getLimits().getMaxOpenIterations();
    if (context.getIterations().getOpenCount() >= maxOpenIterations) {
      throw new StepFailedException(
          StepFailedException.TOO_LARGE,
          "The order would have more than "
              + maxOpenIterations
              + " items open at once. Give a foreach a 'concurrency'.");
    }
    JsonNode value = context.getIterations().getList(this).get(startedCount);
    context.scheduleFrame(
        context
            .getIterations()
            .openIteration(
                this,
                firstScopeId + startedCount,
                startedCount,
                new VariableUpdate(VariablePath.of(getAction().itemName()), value)));
    startedCount++;
    openCount++;
  }

  private void storeResult(FrameContext context, Frame<?> body, Expression collect) {
    JsonNode result = context.getVariables().getScope(body).evaluate(collect);
    collectedBytes +=
        JsonSizeValidator.validateSize(result, "The collected value", context.getLimits());
    JsonSizeValidator.validateTotalSize(collectedBytes, "The collected list", context.getLimits());
    context.getIterations().putResult(body.scopeId, result);
  }

  private ArrayNode loadResults(FrameContext context) {
    ArrayNode results = JsonNodeFactory.instance.arrayNode(itemCount);
    for (int index = 0; index < itemCount; index++) {
      results.add(context.getIterations().getResult(firstScopeId + index));
    }
    return results;
  }
}
