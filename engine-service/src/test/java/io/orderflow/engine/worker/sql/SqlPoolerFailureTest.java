package io.orderflow.engine.worker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.OrderEvent.FailJob;
import io.orderflow.testsupport.TestServers;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlPoolerFailureTest {
  private static final TestServers.Database SERVER = TestServers.createDatabase();

  @Test
  void protocolErrorOfPgBouncerIsRetried(@TempDir Path directory) throws Exception {
    try (var pgBouncer = new PgBouncer(SERVER, directory, "query_timeout = 1");
        var steps = new SqlSteps(pgBouncer.getDatabase())) {
      FailJob failure = steps.expectFailure("select pg_sleep(5)");

      assertThat(failure.code()).isEqualTo("sql-unavailable");
      assertThat(failure.message()).contains("08P01");
      assertThat(steps.queryValue("select 1")).isEqualTo("1");
    }
  }

  @Test
  void protocolErrorOfPostgresIsNotRetried() {
    try (var steps = new SqlSteps(SERVER)) {
      FailJob failure = steps.expectFailure("select $1::int");

      assertThat(failure.code()).isEqualTo("sql-error");
      assertThat(failure.message()).contains("08P01");
    }
  }
}
