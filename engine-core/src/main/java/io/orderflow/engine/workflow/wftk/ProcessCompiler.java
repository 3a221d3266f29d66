package io.orderflow.engine.workflow.wftk;

import static io.orderflow.engine.workflow.wftk.StepFactory.appendStep;
import static io.orderflow.engine.workflow.wftk.StepFactory.createUnreportedStep;
import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.ParseResult;
import io.orderflow.engine.workflow.compiler.StepValidator;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.expression.Expressions;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Compiles the elements of a wftk process in document order. */
final class ProcessCompiler {
  private static final Expression ERROR_CODE =
      Expressions.createPathReference(VariablePath.of("error", "code"));

  private final WorkflowBuilder builder;
  private final XmlElement workflowElement;

  private final StepFactory stepFactory;
  private final SymbolTable symbolTable;
  private final ReferenceResolver referenceResolver;
  private final TaskCompiler taskCompiler;
  private final AlertCompiler alertCompiler;

  /**
   * The current nesting depth of {@code elseif} and {@code handle} elements. Each is nested in the
   * previous one.
   */
  private int chainDepth;

  ProcessCompiler(WorkflowBuilder builder, WorkflowSource source, XmlElement workflowElement) {
    this.builder = builder;
    this.workflowElement = workflowElement;

    this.stepFactory = new StepFactory(builder);
    this.symbolTable = new SymbolTable(builder, stepFactory);
    this.referenceResolver = symbolTable.getReferenceResolver();
    var roleValidator = new RoleValidator(builder, workflowElement);
    String title =
        workflowElement.getStrippedAttribute("name").isEmpty()
            ? source.name()
            : workflowElement.getStrippedAttribute("name");
    this.taskCompiler = new TaskCompiler(stepFactory, symbolTable, roleValidator, workflowElement);
    this.alertCompiler = new AlertCompiler(builder, stepFactory, symbolTable, roleValidator, title);
  }

  ParseResult compileWorkflow() {
    symbolTable.declareRecords(workflowElement);
    List<Workflow.Variable> variables = new ArrayList<>();
    List<XmlElement> body = new ArrayList<>();
    Set<String> headerNames = new HashSet<>();
    boolean inHeader = true;
    for (XmlElement child : workflowElement.children()) {
      if (child.hasTag("role")) {
        continue;
      }
      inHeader &= child.hasTag("data");
      if (!(inHeader
          && headerNames.add(child.getStrippedAttribute("name"))
          && tryDeclareDefault(child, variables))) {
        body.add(child);
      }
    }
    Step process = compileBlock(body, Step::createBlock);
    List<Step> allSteps = new ArrayList<>(symbolTable.createRecordReadSteps());
    allSteps.addAll(
        process.action() instanceof Action.Sequence sequence
            ? sequence.children()
            : List.of(process));
    return builder.buildWorkflow(variables, List.of(), allSteps);
  }

  /**
   * Adds {@code element} to {@code variables} if it assigns a constant to a new, writable variable,
   * and returns whether it did. Before the first step, such a value is a default that an order can
   * override.
   */
  private boolean tryDeclareDefault(XmlElement element, List<Workflow.Variable> variables) {
    DataDeclaration declaration = symbolTable.parseDeclaration(element);
    Expression value = declaration.value();
    boolean isDefault =
        value != null
            && value.referencedPaths().isEmpty()
            && !declaration.readOnly()
            && declaration.path().names().size() == 1
            && !symbolTable.isDeclared(declaration.path())
            && !StepValidator.PREDEFINED_VARIABLES.contains(declaration.path().getVariableName());
    if (value != null && isDefault) {
      variables.add(
          new Workflow.Variable(
              declaration.path().getVariableName(), false, value.evaluate(_ -> null)));
      symbolTable.addDeclaration(declaration);
    }
    return isDefault;
  }

  /** Compiles {@code elements} to one step, wrapped in a {@code try} if they include handlers. */
  private Step compileBlock(List<XmlElement> elements, Function<List<Step>, Step> combiner) {
    List<Step> children = new ArrayList<>();
    for (XmlElement element : elements) {
      List<Step> compiled = element.hasTag("handle") ? List.of() : compileElement(element);
      if (!compiled.isEmpty()) {
        children.add(compiled.size() == 1 ? compiled.getFirst() : Step.createBlock(compiled));
      }
    }
    Step body = combiner.apply(children);
    List<XmlElement> handlers = elements.stream().filter(child -> child.hasTag("handle")).toList();
    return handlers.isEmpty()
        ? body
        : createUnreportedStep(new Action.Try(body, compileHandlers(handlers)));
  }

  private List<Step> compileElement(XmlElement element) {
    return switch (element.tag()) {
      case "data" -> symbolTable.compileDeclaration(symbolTable.parseDeclaration(element));
      case "task" -> taskCompiler.compileTask(element);
      case "if" -> List.of(compileBranches(element, element.children()));
      case "alert" -> alertCompiler.compileAlert(element);
      case "situation" -> compileSituation(element);
      default -> compileContainer(element);
    };
  }

  private List<Step> compileContainer(XmlElement element) {
    boolean parallel = element.hasTag("parallel");
    XmlAttribute values = element.findAttribute("values");
    if (element.getStrippedAttribute("foreach").isEmpty() != (values == null)) {
      builder.reportError(
          element.position(), "'foreach' and 'values' go together: give both or neither.");
    }
    if (values == null || element.getStrippedAttribute("foreach").isEmpty()) {
      return List.of(
          compileBlock(
              element.children(),
              childSteps ->
                  stepFactory.createElementStep(
                      element,
                      parallel
                          ? new Action.Parallel(childSteps)
                          : new Action.Sequence(childSteps))));
    }
    Expression list = referenceResolver.compileList(values);
    String itemName = ReferenceResolver.normalizeName(element.getStrippedAttribute("foreach"));
    if (itemName.contains(".")
        || itemName.contains("${")
        || symbolTable.findRecord(VariablePath.of(itemName)).isPresent()) {
      builder.reportError(
          element.position(),
          "'foreach' needs a name of its own, not " + Strings.quote(itemName) + ".");
    }
    List<Step> refreshSteps = symbolTable.createRefreshSteps(list.referencedPaths());
    Function<List<Step>, Step> combiner =
        childSteps ->
            parallel && childSteps.size() > 1
                ? createUnreportedStep(new Action.Parallel(childSteps))
                : Step.createBlock(childSteps);
    Step body =
        referenceResolver.withLoopItem(itemName, () -> compileBlock(element.children(), combiner));
    return appendStep(
        refreshSteps,
        stepFactory.createElementStep(
            element, new Action.ForEach(itemName, list, body, parallel ? null : 1, null)));
  }

  /**
   * Compiles the branch that {@code head} starts. {@code remaining} holds the rest of its body and
   * the alternative branches.
   */
  private Step compileBranches(XmlElement head, List<XmlElement> remaining) {
    int end = 0;
    while (end < remaining.size()
        && !remaining.get(end).hasTag("elseif")
        && !remaining.get(end).hasTag("else")) {
      end++;
    }
    List<XmlElement> branch = new ArrayList<>(head.hasTag("if") ? List.of() : head.children());
    branch.addAll(remaining.subList(0, end));
    if (head.hasTag("else")) {
      if (end < remaining.size()) {
        builder.reportError(remaining.get(end).position(), "no branch can follow <else>.");
      }
      return compileBlock(branch, Step::createBlock);
    }
    Expression condition = compileCondition(head.getRequiredAttribute("expr"));
    List<Step> refreshSteps = symbolTable.createRefreshSteps(condition.referencedPaths());
    Step thenStep = compileBlock(branch, Step::createBlock);
    List<XmlElement> alternatives = remaining.subList(end, remaining.size());
    Step elseStep =
        alternatives.isEmpty()
            ? Step.createBlock(List.of())
            : compileChainedStep(
                alternatives.getFirst(),
                () ->
                    compileBranches(
                        alternatives.getFirst(), alternatives.subList(1, alternatives.size())));
    Step ifStep = stepFactory.createElementStep(head, new Action.If(condition, thenStep, elseStep));
    return refreshSteps.isEmpty() ? ifStep : Step.createBlock(appendStep(refreshSteps, ifStep));
  }

  /**
   * Compiles {@code handlers} to an if chain in which the first match handles the situation. If
   * none matches, the failure is rethrown.
   */
  private Step compileHandlers(List<XmlElement> handlers) {
    if (handlers.isEmpty()) {
      Expression message = Expressions.createPathReference(VariablePath.of("error", "message"));
      return createUnreportedStep(new Action.Fail(message, ERROR_CODE));
    }
    XmlElement handler = handlers.getFirst();
    String situation = handler.getStrippedAttribute("situation");
    Step thenStep = compileBlock(handler.children(), Step::createBlock);
    Step elseStep =
        compileChainedStep(handler, () -> compileHandlers(handlers.subList(1, handlers.size())));
    var matchesSituation =
        new ConditionExpression(
            "situation " + situation,
            ERROR_CODE.referencedPaths(),
            bindings ->
                situation.isEmpty() || situation.equals(ERROR_CODE.evaluate(bindings).asString()));
    return createUnreportedStep(new Action.If(matchesSituation, thenStep, elseStep));
  }

  private Step compileChainedStep(XmlElement element, Supplier<Step> stepCompiler) {
    if (chainDepth == WorkflowSource.MAX_DEPTH) {
      builder.reportError(
          element.position(),
          "more than " + WorkflowSource.MAX_DEPTH + " <elseif> or <handle> follow one another.");
      return Step.createBlock(List.of());
    }
    chainDepth++;
    Step step = stepCompiler.get();
    chainDepth--;
    return step;
  }

  private Expression compileCondition(XmlAttribute expr) {
    try {
      return ConditionParser.parse(expr, referenceResolver);
    } catch (ParseException e) {
      builder.reportError(expr.getPositionAt(e.getErrorOffset()), requireNonNull(e.getMessage()));
      return Expressions.createStringConstant("");
    }
  }

  private List<Step> compileSituation(XmlElement situation) {
    Expression name = referenceResolver.compileTemplate(situation.getRequiredAttribute("name"));
    Expression message =
        situation.text().isBlank()
            ? name
            : referenceResolver.compileTemplate(situation.getDedentedText(), situation.position());
    List<VariablePath> referencedPaths =
        Stream.concat(name.referencedPaths().stream(), message.referencedPaths().stream()).toList();
    return appendStep(
        symbolTable.createRefreshSteps(referencedPaths),
        stepFactory.createElementStep(situation, new Action.Fail(message, name)));
  }
}
