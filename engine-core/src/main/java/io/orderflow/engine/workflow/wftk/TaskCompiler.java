package io.orderflow.engine.workflow.wftk;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.TaskField;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.builtin.CompositeExpression;
import io.orderflow.engine.workflow.expression.Expressions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Compiles a {@code <task>}. The task displays all its {@code <data>} items, and has an input field
 * for each that is not read-only.
 */
final class TaskCompiler {
  private static final Pattern REFERENCE_PATTERN = Pattern.compile("\\$\\{([^{}]*+)}");
  private static final String INSTRUCTIONS_LABEL = "Instructions";
  private static final String NOT_SAVED_LABEL = "Not saved";

  private final StepFactory stepFactory;
  private final SymbolTable symbolTable;
  private final RoleValidator roleValidator;

  /** The names that any {@code ${…}} in the file references. */
  private final Set<String> referencedNames;

  TaskCompiler(
      StepFactory stepFactory,
      SymbolTable symbolTable,
      RoleValidator roleValidator,
      XmlElement workflow) {
    this.stepFactory = stepFactory;
    this.symbolTable = symbolTable;
    this.roleValidator = roleValidator;
    this.referencedNames = collectReferencedNames(workflow).collect(Collectors.toSet());
  }

  List<Step> compileTask(XmlElement task) {
    roleValidator.validateRole(task, "role");
    List<Step> taskSteps = new ArrayList<>();
    Map<String, Expression> displayedValues = new LinkedHashMap<>();
    Map<String, TaskField> fields = new LinkedHashMap<>();
    var updateCompiler = new RecordUpdateCompiler(task.position(), stepFactory);
    displayedValues.put(NOT_SAVED_LABEL, updateCompiler.createRejectionReasonExpression());
    if (!task.text().isBlank()) {
      displayedValues.put(
          INSTRUCTIONS_LABEL,
          symbolTable
              .getReferenceResolver()
              .compileTemplate(task.getDedentedText(), task.position()));
    }
    for (XmlElement element : task.children()) {
      DataDeclaration declaration = symbolTable.parseDeclaration(element);
      String name = declaration.path().toString();
      boolean hasValue = declaration.value() != null || declaration.sql() != null;
      boolean required =
          !hasValue
              && !symbolTable.isDeclared(declaration.path())
              && referencedNames.contains(name);
      boolean writable = !declaration.readOnly() && !symbolTable.isReadOnly(declaration.path());
      // On an item without its own value, 'readonly' applies to this task only.
      if (hasValue || writable) {
        taskSteps.addAll(symbolTable.compileDeclaration(declaration));
      }
      symbolTable.markDisplayed(declaration.path());
      displayedValues.put(name, new OptionalPathExpression(declaration.path()));
      if (writable) {
        fields.put(name, new TaskField(name, declaration.type(), required, null, null));
        symbolTable
            .findRecord(declaration.path())
            .ifPresent(record -> updateCompiler.allowEdit(record, declaration.path()));
      }
    }
    var action =
        new Action.Task(
            compileLabel(task),
            compileOptionalAttribute(task, "role"),
            compileOptionalAttribute(task, "agent"),
            createObjectWithoutNulls(displayedValues),
            List.copyOf(fields.values()));
    taskSteps.addAll(
        symbolTable.createRefreshSteps(
            Stream.of(action.label(), action.role(), action.agent(), action.data())
                .filter(Objects::nonNull)
                .flatMap(expression -> expression.referencedPaths().stream())
                .toList()));
    taskSteps.add(updateCompiler.wrapTask(stepFactory.createElementStep(task, action)));
    return taskSteps;
  }

  private Expression compileLabel(XmlElement task) {
    Expression label =
        symbolTable.getReferenceResolver().compileTemplate(task.getRequiredAttribute("label"));
    return Expressions.createConcatenation(task.getStrippedAttribute("label"), List.of(label));
  }

  private @Nullable Expression compileOptionalAttribute(XmlElement task, String name) {
    return task.getStrippedAttribute(name).isEmpty()
        ? null
        : symbolTable.getReferenceResolver().compileTemplate(task.getRequiredAttribute(name));
  }

  private static Expression createObjectWithoutNulls(Map<String, Expression> displayedValues) {
    List<String> names = List.copyOf(displayedValues.keySet());
    return new CompositeExpression(
        "data",
        List.copyOf(displayedValues.values()),
        values -> {
          ObjectNode data = Json.createObject();
          IntStream.range(0, names.size())
              .filter(i -> !values.get(i).isNull())
              .forEach(i -> data.set(names.get(i), values.get(i)));
          return data;
        });
  }

  private static Stream<String> collectReferencedNames(XmlElement element) {
    Stream<String> directReferences =
        Stream.concat(
                Stream.of(element.text()),
                element.attributes().values().stream().map(XmlAttribute::value))
            .flatMap(text -> REFERENCE_PATTERN.matcher(text).results())
            .map(reference -> ReferenceResolver.normalizeName(reference.group(1)));
    return Stream.concat(
        directReferences,
        element.children().stream().flatMap(TaskCompiler::collectReferencedNames));
  }
}
