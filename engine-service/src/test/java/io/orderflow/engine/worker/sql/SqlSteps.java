package io.orderflow.engine.worker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent.CompleteJob;
import io.orderflow.common.message.OrderEvent.FailJob;
import io.orderflow.common.message.OrderEvent.JobResult;
import io.orderflow.engine.worker.TestJobRequests;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.PlaceholderSyntax;
import io.orderflow.engine.workflow.builtin.ResultShape;
import io.orderflow.engine.workflow.builtin.SqlStatement;
import io.orderflow.engine.workflow.builtin.SqlSyntaxException;
import io.orderflow.engine.workflow.expression.Expressions;
import io.orderflow.testsupport.TestServers;
import tools.jackson.databind.JsonNode;

/** Runs statements as a workflow writes them, with {@code as: value} and the variable {@code x}. */
final class SqlSteps implements AutoCloseable {
  private static final PlaceholderSyntax CEL_PLACEHOLDER_SYNTAX =
      new PlaceholderSyntax() {
        @Override
        public int findClosingBrace(String text, int fromIndex) {
          return text.indexOf('}', fromIndex);
        }

        @Override
        public Expression compilePlaceholder(String content, int offset) {
          return Expressions.compileCel(content);
        }
      };

  final SqlWorker worker;

  SqlSteps(TestServers.Database database, String... settings) {
    this.worker = SqlWorkerFactory.createWorker(database, settings);
  }

  String queryValue(String sql) {
    return queryValue(sql, "null");
  }

  /** Returns the step's result as JSON. */
  String queryValue(String sql, String variableJson) {
    JobResult result = runStep(sql, variableJson);
    assertThat(result).isInstanceOf(CompleteJob.class);
    return ((CompleteJob) result).variables().get("result").toString();
  }

  FailJob expectFailure(String sql) {
    return expectFailure(sql, "null");
  }

  FailJob expectFailure(String sql, String variableJson) {
    return TestJobRequests.assertFailure(runStep(sql, variableJson));
  }

  JobResult runStep(String sql, String variableJson) {
    JsonNode variable = Json.MAPPER.readTree(variableJson);
    try {
      var job =
          BuiltinJobs.createSqlJob(
              SqlStatement.parse(sql, CEL_PLACEHOLDER_SYNTAX),
              "default",
              ResultShape.VALUE,
              VariablePath.of("out"));
      return worker.handleRequest(TestJobRequests.of(job.input().evaluate(_ -> variable)));
    } catch (SqlSyntaxException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    worker.close();
  }
}
