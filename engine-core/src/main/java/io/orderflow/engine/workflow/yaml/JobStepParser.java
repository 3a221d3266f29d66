package io.orderflow.engine.workflow.yaml;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.StepKind;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.PlaceholderSyntax;
import io.orderflow.engine.workflow.builtin.ResultShape;
import io.orderflow.engine.workflow.builtin.SqlStatement;
import io.orderflow.engine.workflow.builtin.SqlSyntaxException;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.expression.Expressions;
import io.orderflow.engine.workflow.expression.InvalidExpressionException;
import io.orderflow.engine.workflow.expression.Template;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Parses the steps that delegate to a worker or to another workflow. */
final class JobStepParser {
  static final List<String> EMAIL_KEYS = List.of("to", "subject", "body");

  private static final List<String> RESULT_SHAPE_NAMES = List.of("rows", "row", "column", "value");
  private static final Set<String> RESERVED_QUEUES =
      Set.of(BuiltinJobs.SQL_QUEUE, BuiltinJobs.EMAIL_QUEUE);

  private static final PlaceholderSyntax CEL_PLACEHOLDER_SYNTAX =
      new PlaceholderSyntax() {
        @Override
        public int findClosingBrace(String text, int fromIndex) {
          return Template.findClosingBrace(text, fromIndex);
        }

        @Override
        public Expression compilePlaceholder(String content, int offset) {
          return Expressions.compileCel(content);
        }
      };

  private JobStepParser() {}

  static Action parseJob(YamlMapping step) {
    String name = step.getValue("job").readName();
    YamlValue queue = step.getValue(step.hasKey("queue") ? "queue" : "job");
    if (RESERVED_QUEUES.contains(queue.readName())) {
      queue.reportError(
          "that queue belongs to a built-in worker. Use a 'sql' or 'email' step, or another name.");
    }
    return new Action.Job(
        StepKind.JOB,
        name,
        queue.readName(),
        step.getValue("input").readOptional(ExpressionReader::readLiteral),
        null);
  }

  static Action parseSql(YamlMapping step) {
    String datasource =
        requireNonNullElse(
            step.getValue("datasource").readOptional(YamlValue::readName),
            BuiltinJobs.DEFAULT_DATASOURCE);
    var shape =
        ResultShape.valueOf(
            step.getValue("as").readChoice(RESULT_SHAPE_NAMES).toUpperCase(Locale.ROOT));
    VariablePath into =
        (step.hasKey("as") ? step.requireValue("into") : step.getValue("into"))
            .readOptional(YamlValue::readPath);
    YamlValue sql = step.getValue("sql");
    if (!sql.hasText()) {
      sql.reportMismatch("a statement");
      return new Action.Noop();
    }
    try {
      return BuiltinJobs.createSqlJob(
          SqlStatement.parse(sql.getRawText(), CEL_PLACEHOLDER_SYNTAX), datasource, shape, into);
    } catch (SqlSyntaxException e) {
      int line = SourcePosition.ofTextEnd(sql.getRawText().substring(0, e.getOffset())).line();
      sql.reportError((line > 1 ? "in line " + line + " of the statement: " : "") + e.getMessage());
    } catch (InvalidExpressionException e) {
      sql.reportError(String.valueOf(e.getMessage()));
    }
    return new Action.Noop();
  }

  static Action parseEmail(YamlMapping step) {
    YamlMapping mail = step.getValue("email").readMapping(EMAIL_KEYS);

    return BuiltinJobs.createEmailJob(
        ExpressionReader.readCommaList(mail.requireValue("to")),
        ExpressionReader.readTemplate(mail.requireValue("subject")),
        ExpressionReader.readTemplate(mail.requireValue("body")));
  }

  static Action parseCall(YamlMapping step) {
    return new Action.Call(
        ExpressionReader.readTemplate(step.getValue("call")),
        step.getValue("variables").readOptional(ExpressionReader::readObject),
        step.getValue("into").readOptional(YamlValue::readPath));
  }

  static Action parseAddOrder(YamlMapping step) {
    return new Action.AddOrder(
        ExpressionReader.readTemplate(step.getValue("add-order")),
        step.getValue("variables").readOptional(ExpressionReader::readObject));
  }
}
