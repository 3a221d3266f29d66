package io.orderflow.engine.workflow.wftk;

import static io.orderflow.engine.workflow.wftk.StepFactory.appendStep;
import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.expression.Expressions;
import java.util.List;

/** Compiles an {@code <alert>} to a mail job, addressed to recipients or to a role. */
final class AlertCompiler {
  private final WorkflowBuilder builder;
  private final StepFactory stepFactory;
  private final SymbolTable symbolTable;
  private final RoleValidator roleValidator;
  private final Expression defaultSubject;

  /** Creates the compiler. {@code title} is the workflow name used in the default subject. */
  AlertCompiler(
      WorkflowBuilder builder,
      StepFactory stepFactory,
      SymbolTable symbolTable,
      RoleValidator roleValidator,
      String title) {
    this.builder = builder;
    this.stepFactory = stepFactory;
    this.symbolTable = symbolTable;
    this.roleValidator = roleValidator;
    this.defaultSubject =
        Expressions.createConcatenation(
            title,
            List.of(
                Expressions.createStringConstant(title + ": "),
                Expressions.createPathReference(VariablePath.of("orderId"))));
  }

  List<Step> compileAlert(XmlElement alert) {
    ReferenceResolver referenceResolver = symbolTable.getReferenceResolver();
    XmlAttribute subjectAttribute = alert.findAttribute("subject");
    Expression subject =
        subjectAttribute == null
            ? defaultSubject
            : referenceResolver.compileTemplate(subjectAttribute);
    Expression body = referenceResolver.compileTemplate(alert.getDedentedText(), alert.position());
    String type = alert.getStrippedAttribute("type");
    Action.Job mailJob;
    if (type.equals("role")) {
      roleValidator.validateRole(alert, "to");
      mailJob =
          BuiltinJobs.createRoleEmailJob(
              referenceResolver.compileTemplate(alert.getRequiredAttribute("to")), subject, body);
    } else {
      if (!type.isEmpty() && !type.equals("email")) {
        builder.reportError(
            alert.getRequiredAttribute("type").startPosition(),
            "the alert type " + Strings.quote(type) + " is not supported. Types: email, role.");
      }
      mailJob =
          BuiltinJobs.createEmailJob(
              referenceResolver.compileList(alert.getRequiredAttribute("to")), subject, body);
    }
    return appendStep(
        symbolTable.createRefreshSteps(requireNonNull(mailJob.input()).referencedPaths()),
        stepFactory.createElementStep(alert, mailJob));
  }
}
