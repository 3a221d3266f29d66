package io.orderflow.engine.workflow.wftk;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TaskField;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.wftk.DataDeclaration.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Tracks the data items that a file has declared so far, and creates the steps that read and write
 * them.
 */
final class SymbolTable {
  private final WorkflowBuilder builder;
  private final StepFactory stepFactory;
  private final ReferenceResolver referenceResolver;
  private final DataDeclarationParser declarationParser;
  private final Map<VariablePath, DataDeclaration> declarations = new HashMap<>();
  private final Map<String, DatabaseRecord> records = new LinkedHashMap<>();
  private final Set<String> fullyDisplayedVariables = new HashSet<>();
  private final Map<String, DataDeclaration> liveQueries = new HashMap<>();

  /** The live queries that each live query reads. They are all declared before it. */
  private final Map<String, List<DataDeclaration>> queryDependencies = new HashMap<>();

  SymbolTable(WorkflowBuilder builder, StepFactory stepFactory) {
    this.builder = builder;
    this.stepFactory = stepFactory;
    this.referenceResolver =
        new ReferenceResolver(builder, name -> declarations.containsKey(VariablePath.of(name)));
    this.declarationParser = new DataDeclarationParser(builder, referenceResolver);
  }

  ReferenceResolver getReferenceResolver() {
    return referenceResolver;
  }

  boolean isDeclared(VariablePath path) {
    return declarations.containsKey(path)
        || declarations.containsKey(VariablePath.of(path.getVariableName()));
  }

  DataDeclaration parseDeclaration(XmlElement element) {
    return declarationParser.parseDeclaration(
        element,
        path ->
            declarations.containsKey(path) ? declarations.get(path).type() : TaskField.Type.ANY);
  }

  /**
   * Declares all records in {@code element} and its descendants. Records are read when the order
   * starts, regardless of where they are declared.
   */
  void declareRecords(XmlElement element) {
    if (element.hasTag("data") && DataDeclarationParser.isRecord(element)) {
      DataDeclaration declaration = parseDeclaration(element);
      String name = declaration.path().getVariableName();
      records.putIfAbsent(
          name, new DatabaseRecord(name, declaration.database(), declaration.position()));
      if (!records.get(name).database().equals(declaration.database())) {
        builder.reportError(
            declaration.position(), "the record " + Strings.quote(name) + " has two databases.");
      }
      declarations.putIfAbsent(declaration.path(), declaration);
    }
    element.children().forEach(this::declareRecords);
  }

  /** Declares the item if it is new, and returns the steps that assign its value at this point. */
  List<Step> compileDeclaration(DataDeclaration declaration) {
    List<Step> steps = new ArrayList<>();
    Expression value = declaration.value();
    if (value != null || declaration.sql() != null) {
      validateWritable(declaration);
    }
    if (declaration.kind() == Kind.LIVE_QUERY) {
      queryDependencies.put(
          declaration.path().getVariableName(),
          findLiveQueries(getReferencedPaths(declaration.createQueryJob())));
      liveQueries.put(declaration.path().getVariableName(), declaration);
    } else if (declaration.kind() == Kind.QUERY) {
      steps.addAll(createRefreshSteps(getReferencedPaths(declaration.createQueryJob())));
      steps.add(
          stepFactory.createNamedStep(
              declaration.position(), "query", declaration.path(), declaration.createQueryJob()));
    } else if (value != null) {
      steps.addAll(createRefreshSteps(value.referencedPaths()));
      steps.add(createWriteStep(declaration, value));
    }
    addDeclaration(declaration);
    return steps;
  }

  void addDeclaration(DataDeclaration declaration) {
    declarations.putIfAbsent(declaration.path(), declaration);
  }

  /** Returns whether {@code path}, or the variable that contains it, was declared read-only. */
  boolean isReadOnly(VariablePath path) {
    return Stream.of(path, VariablePath.of(path.getVariableName()))
        .map(declarations::get)
        .anyMatch(declaration -> declaration != null && declaration.readOnly());
  }

  Optional<DatabaseRecord> findRecord(VariablePath path) {
    return Optional.ofNullable(records.get(path.getVariableName()));
  }

  void markDisplayed(VariablePath path) {
    if (path.names().size() == 1) {
      fullyDisplayedVariables.add(path.getVariableName());
    }
  }

  /**
   * Returns the steps that rerun the live queries (type {@code sql}) in {@code referencedPaths},
   * each after its dependencies.
   */
  List<Step> createRefreshSteps(Collection<VariablePath> referencedPaths) {
    Set<DataDeclaration> requiredQueries = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<DataDeclaration> pendingQueries = new ArrayDeque<>(findLiveQueries(referencedPaths));
    while (!pendingQueries.isEmpty() && !builder.hasTooManySteps()) {
      DataDeclaration query = pendingQueries.pop();
      if (requiredQueries.add(query)) {
        pendingQueries.addAll(
            queryDependencies.getOrDefault(query.path().getVariableName(), List.of()));
      }
    }
    return requiredQueries.stream()
        .sorted(
            Comparator.comparingInt((DataDeclaration query) -> query.position().line())
                .thenComparingInt(query -> query.position().column()))
        .map(query ->
            stepFactory.createNamedStep(
                query.position(), "query", query.path(), query.createQueryJob()))
        .toList();
  }

  /**
   * Returns the steps that read the records. Call it after compiling the whole file, which
   * determines the required columns.
   */
  List<Step> createRecordReadSteps() {
    Map<String, Set<String>> columnsByRecord = new HashMap<>();
    for (VariablePath path : referenceResolver.getReferencedPaths()) {
      if (path.names().size() > 1) {
        columnsByRecord
            .computeIfAbsent(path.getVariableName(), _ -> new TreeSet<>())
            .add(path.names().get(1));
      }
    }
    List<Step> readSteps = new ArrayList<>();
    for (DatabaseRecord record : records.values()) {
      Set<String> referencedColumns = columnsByRecord.getOrDefault(record.name(), Set.of());
      boolean allColumns = fullyDisplayedVariables.contains(record.name());
      if (allColumns || !referencedColumns.isEmpty()) {
        Action readAction =
            record.createReadJob(allColumns ? null : List.copyOf(referencedColumns));
        readSteps.add(
            stepFactory.createNamedStep(record.position(), "read", record.getPath(), readAction));
      }
    }
    return readSteps;
  }

  private Step createWriteStep(DataDeclaration declaration, Expression value) {
    VariablePath path = declaration.path();
    return findRecord(path)
        .filter(_ -> path.names().size() == 2)
        .map(record ->
            stepFactory.createNamedStep(
                declaration.position(),
                "write",
                path,
                record.createColumnWriteJob(path.names().get(1), value)))
        .orElseGet(() ->
            stepFactory.createNamedStep(
                declaration.position(), "set", path, StepFactory.createAssignAction(path, value)));
  }

  private void validateWritable(DataDeclaration declaration) {
    String quotedName = Strings.quote(declaration.path().toString());
    DataDeclaration previousDeclaration = declarations.get(declaration.path());
    boolean isRepeatedQuery =
        previousDeclaration != null
            && previousDeclaration.sql() != null
            && previousDeclaration.kind() == declaration.kind();
    if (isReadOnly(declaration.path()) && !isRepeatedQuery) {
      builder.reportError(
          declaration.position(), quotedName + " is read-only, so it cannot get another value.");
    } else if (findRecord(declaration.path()).isPresent()
        && declaration.path().names().size() != 2) {
      builder.reportError(
          declaration.position(),
          quotedName + " is not one column of its record. Write a field such as 'record.column'.");
    }
  }

  private List<DataDeclaration> findLiveQueries(Collection<VariablePath> referencedPaths) {
    return referencedPaths.stream()
        .map(path -> liveQueries.get(path.getVariableName()))
        .filter(Objects::nonNull)
        .toList();
  }

  private static Set<VariablePath> getReferencedPaths(Action.Job job) {
    return requireNonNull(job.input()).referencedPaths();
  }
}
