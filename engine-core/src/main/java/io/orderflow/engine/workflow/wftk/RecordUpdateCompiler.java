package io.orderflow.engine.workflow.wftk;

import static io.orderflow.engine.workflow.wftk.StepFactory.createAssignAction;
import static io.orderflow.engine.workflow.wftk.StepFactory.createUnreportedStep;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.CompositeExpression;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.expression.Expressions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Compiles the steps that save a user's record changes during one task.
 *
 * <p>Only changed columns are written, so concurrent updates to other columns are preserved. A
 * change is kept out of the record variable until the database accepts it. If the database rejects
 * it (wrong type, constraint violation, key change), the task reopens with the reason, because an
 * input error must not fail the order.
 */
final class RecordUpdateCompiler {
  private static final Expression NULL_CONSTANT = Expressions.createConstant(NullNode.instance);

  private final SourcePosition position;
  private final StepFactory stepFactory;
  private final VariablePath scratchPath;
  private final Set<DatabaseRecord> records = new LinkedHashSet<>();
  private final Map<DatabaseRecord, Set<String>> editableColumns = new HashMap<>();
  private final Set<DatabaseRecord> fullyEditableRecords = new HashSet<>();

  RecordUpdateCompiler(SourcePosition position, StepFactory stepFactory) {
    this.position = position;
    this.stepFactory = stepFactory;
    this.scratchPath = VariablePath.of("_edits", position.line() + ":" + position.column());
  }

  void allowEdit(DatabaseRecord record, VariablePath field) {
    records.add(record);
    if (field.names().size() == 1) {
      fullyEditableRecords.add(record);
    } else {
      editableColumns.computeIfAbsent(record, _ -> new TreeSet<>()).add(field.names().get(1));
    }
  }

  /**
   * Returns an expression for the reason why the previous attempt was not saved. It is null in the
   * first attempt.
   */
  Expression createRejectionReasonExpression() {
    return new OptionalPathExpression(scratchPath.appendField("refusal"));
  }

  Step wrapTask(Step task) {
    if (records.isEmpty()) {
      return task;
    }
    List<Step> loopSteps = new ArrayList<>();
    List<Step> saveSteps = new ArrayList<>();
    List<Step> recoverySteps = new ArrayList<>();
    records.forEach(record ->
        loopSteps.add(
            createUnreportedStep(
                createAssignAction(
                    getSnapshotPath(record), new OptionalPathExpression(record.getPath())))));
    loopSteps.add(task);
    for (DatabaseRecord record : records) {
      loopSteps.add(createExtractChangesStep(record));
      saveSteps.add(createSaveStep(record));
      List<String> columnsToReload =
          fullyEditableRecords.contains(record) ? null : List.copyOf(getEditableColumns(record));
      recoverySteps.add(
          stepFactory.createNamedStep(
              position, "read again", record.getPath(), record.createReadJob(columnsToReload)));
    }
    saveSteps.add(createUnreportedStep(createAssignAction(scratchPath, NULL_CONSTANT)));
    Expression reason = Expressions.createPathReference(VariablePath.of("error", "message"));
    recoverySteps.add(
        0, createUnreportedStep(createAssignAction(scratchPath.appendField("refusal"), reason)));
    loopSteps.add(
        createUnreportedStep(
            new Action.Try(Step.createBlock(saveSteps), Step.createBlock(recoverySteps))));
    return createUnreportedStep(
        new Action.Repeat(
            Step.createBlock(loopSteps),
            createCondition(scratchPath, JsonNode::isNull),
            true,
            null));
  }

  private Step createExtractChangesStep(DatabaseRecord record) {
    Expression changesExpression =
        createBinaryExpression(
            getSnapshotPath(record),
            record.getPath(),
            (original, edited) -> computeChanges(record, original, edited));
    Expression restoredExpression =
        new CompositeExpression(
            record.name(),
            List.of(
                new OptionalPathExpression(record.getPath()),
                new OptionalPathExpression(getChangesPath(record)),
                new OptionalPathExpression(getSnapshotPath(record))),
            values -> revertChanges(values.get(0), values.get(1), values.get(2)));
    return createUnreportedStep(
        new Action.Assign(
            List.of(
                new Action.Assignment(getChangesPath(record), changesExpression),
                new Action.Assignment(record.getPath(), restoredExpression))));
  }

  private Step createSaveStep(DatabaseRecord record) {
    Step writeStep =
        stepFactory.createNamedStep(
            position,
            "write",
            record.getPath(),
            record.createChangesWriteJob(getChangesPath(record)));
    Step applyStep =
        createUnreportedStep(
            createAssignAction(
                record.getPath(),
                createBinaryExpression(
                    record.getPath(), getChangesPath(record), RecordUpdateCompiler::mergeObjects)));
    return createUnreportedStep(
        new Action.If(
            createCondition(getChangesPath(record), changes -> !changes.isEmpty()),
            Step.createBlock(List.of(writeStep, applyStep)),
            Step.createBlock(List.of())));
  }

  private JsonNode computeChanges(DatabaseRecord record, JsonNode original, JsonNode edited) {
    ObjectNode changes = Json.createObject();
    for (Map.Entry<String, JsonNode> field : edited.properties()) {
      boolean isEditable =
          fullyEditableRecords.contains(record)
              || getEditableColumns(record).contains(field.getKey());
      if (isEditable
          && !field
              .getValue()
              .equals(RecordUpdateCompiler::compareValues, original.path(field.getKey()))) {
        changes.set(field.getKey(), field.getValue());
      }
    }
    return changes;
  }

  /**
   * Returns 0 if the values are equal. Numbers are compared by value, because a form may send 20
   * for 20.00.
   */
  private static int compareValues(JsonNode left, JsonNode right) {
    if (left.isNumber() && right.isNumber()) {
      return left.decimalValue().compareTo(right.decimalValue());
    }
    return left.equals(right) ? 0 : 1;
  }

  private static JsonNode revertChanges(JsonNode edited, JsonNode changes, JsonNode original) {
    return mergeObjects(
        original, mergeObjects(edited, NullNode.instance).without(changes.propertyNames()));
  }

  private static ObjectNode mergeObjects(JsonNode base, JsonNode overrides) {
    ObjectNode merged = Json.createObject();
    base.properties().forEach(field -> merged.set(field.getKey(), field.getValue()));
    overrides.properties().forEach(field -> merged.set(field.getKey(), field.getValue()));
    return merged;
  }

  private static Expression createBinaryExpression(
      VariablePath left, VariablePath right, BiFunction<JsonNode, JsonNode, JsonNode> function) {
    return new CompositeExpression(
        left.toString(),
        List.of(new OptionalPathExpression(left), new OptionalPathExpression(right)),
        values -> function.apply(values.get(0), values.get(1)));
  }

  private static Expression createCondition(VariablePath path, Predicate<JsonNode> predicate) {
    var value = new OptionalPathExpression(path);
    return new ConditionExpression(
        value.source(),
        value.referencedPaths(),
        bindings -> predicate.test(value.evaluate(bindings)));
  }

  private Set<String> getEditableColumns(DatabaseRecord record) {
    return editableColumns.getOrDefault(record, Set.of());
  }

  private VariablePath getSnapshotPath(DatabaseRecord record) {
    return scratchPath.appendField("before").appendField(record.name());
  }

  private VariablePath getChangesPath(DatabaseRecord record) {
    return scratchPath.appendField("changes").appendField(record.name());
  }
}
