package io.orderflow.engine.worker.sql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.client.JobContext;
import io.orderflow.client.JobFailedException;
import io.orderflow.common.message.EventDecoder;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.variables.ResultBudget;
import io.orderflow.engine.worker.sql.Parameter.Origin;
import io.orderflow.engine.worker.support.BuiltinWorker;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.ResultShape;
import io.orderflow.engine.workflow.builtin.SqlInput;
import io.orderflow.platform.settings.PropertyNames;
import io.orderflow.platform.settings.StartupException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs {@code sql} steps, and reads and writes wftk records. */
public final class SqlWorker extends BuiltinWorker<SqlInput> implements AutoCloseable {
  private final SqlSettings settings;
  private final EventDecoder decoder;
  private final Map<String, PooledDatasource> datasources = new TreeMap<>();

  /**
   * Creates the worker. {@code maxDepth} is the engine's limit on the nesting depth of an event.
   */
  public SqlWorker(SqlSettings settings, int maxDepth) {
    super(SqlInput.class);
    // The ids in a response come from the engine, so their length needs no validation.
    this.decoder = new EventDecoder(maxDepth, Integer.MAX_VALUE);
    this.settings = settings;
    settings
        .records()
        .forEach((name, mapping) -> {
          if (mapping.table() == null || mapping.key() == null) {
            throw new StartupException("orderflow.records." + name + " needs both table and key.");
          }
        });
    settings
        .datasources()
        .forEach((name, sourceSettings) ->
            datasources.put(name, new PooledDatasource(name, sourceSettings)));
  }

  /**
   * Returns one thread for each connection plus one, so that no datasource depends on the threads
   * of another.
   */
  @Override
  public int getConcurrency() {
    return 1 + datasources.values().stream().mapToInt(PooledDatasource::getMaxConnections).sum();
  }

  @Override
  protected @Nullable JsonNode executeJob(JobContext job, SqlInput input) {
    JobRequest request = job.getRequest();
    checkDeadline(request);
    return getDatasource(input)
        .runInTransaction(
            job,
            () -> checkDeadline(request),
            executor ->
                requireWithinBudget(
                    request, validateResult(request, executeInput(executor, input))));
  }

  /**
   * Throws if {@code result} exceeds the request's {@link ResultBudget}, which causes a rollback.
   */
  private static @Nullable JsonNode requireWithinBudget(
      JobRequest request, @Nullable JsonNode result) {
    ResultBudget budget = ResultBudget.findInInput(request.input());
    if (result != null && budget != null && !budget.allowsResult(result)) {
      throw JobFailedException.nonRetryable(
          SqlExceptionTranslator.TOO_LARGE,
          "The result exceeds what the limit on the order's variables leaves: %d bytes, %d levels."
              .formatted(budget.maxBytes(), budget.maxDepth()));
    }
    return result;
  }

  /**
   * Returns {@code result} if the engine can decode it, and otherwise throws, because an
   * undecodable response would leave the step open indefinitely.
   */
  private @Nullable JsonNode validateResult(JobRequest request, @Nullable JsonNode result) {
    if (result != null
        && decoder.decode(Json.serialize(createCompletion(request, result)))
            instanceof EventDecoder.Invalid invalid) {
      throw JobFailedException.nonRetryable(
          SqlExceptionTranslator.TOO_LARGE,
          "The result cannot be a variable: " + invalid.reason().message());
    }
    return result;
  }

  private @Nullable JsonNode executeInput(StatementExecutor executor, SqlInput input)
      throws SQLException {
    return switch (input) {
      case SqlInput.ReadRecord readInput ->
          createRecordAccessor(executor, readInput.name(), readInput.known())
              .readFields(readInput.columns());
      case SqlInput.WriteRecord writeInput -> {
        ObjectNode record =
            createRecordAccessor(executor, writeInput.name(), writeInput.known())
                .writeFields(writeInput.changes());
        yield writeInput.field() == null ? record : record.get(writeInput.field());
      }
      case SqlInput.Statement statement -> executeStatement(executor, statement);
    };
  }

  private static @Nullable JsonNode executeStatement(
      StatementExecutor executor, SqlInput.Statement statement) throws SQLException {
    List<Integer> quotedIndexes = requireNonNullElse(statement.quotedIndexes(), List.of());
    var script =
        new SqlScript(
            statement.sql(),
            statement.parameters(),
            index -> quotedIndexes.contains(index) ? Origin.QUOTED_LITERAL : Origin.PLACEHOLDER);
    if (statement.as() == ResultShape.NONE) {
      executor.executeUpdate(script);
      return null;
    }
    return executor.executeQuery(script).toJson(statement.as());
  }

  private WftkRecordAccessor createRecordAccessor(
      StatementExecutor executor, String name, JsonNode knownFields) throws SQLException {
    SqlSettings.Table mapping = PropertyNames.findByName(settings.records(), name).orElse(null);
    if (mapping == null) {
      throw JobFailedException.nonRetryable(
          "unknown-record",
          "Record %s has no table. Set %s.table and .key in the engine's settings."
              .formatted(
                  Strings.quote(name),
                  PropertyNames.formatMapPropertyName("orderflow.records", name)));
    }
    return new WftkRecordAccessor(
        executor,
        name,
        requireNonNull(mapping.table()),
        requireNonNull(mapping.key()),
        knownFields);
  }

  private PooledDatasource getDatasource(SqlInput input) {
    boolean allowsDefault =
        !(input instanceof SqlInput.Statement statement) || statement.orDefault();
    PooledDatasource datasource = datasources.get(input.datasource());
    if (datasource == null && allowsDefault && datasources.size() == 1) {
      datasource = datasources.get(BuiltinJobs.DEFAULT_DATASOURCE);
    }
    if (datasource == null) {
      throw JobFailedException.nonRetryable(
          "unknown-datasource",
          "There is no datasource %s. The engine's orderflow.datasources are: %s."
              .formatted(
                  Strings.quote(input.datasource()),
                  datasources.isEmpty() ? "none" : String.join(", ", datasources.keySet())));
    }
    return datasource;
  }

  @Override
  public void close() {
    datasources.values().forEach(PooledDatasource::close);
  }
}
