package io.orderflow.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedPostgresTest {
  @Test
  void requiresPasswordAndKeepsDataWhenReplacingOrphanedServer(@TempDir Path directory)
      throws Exception {
    int port = Ports.findFreePort();
    try (var firstServer = new EmbeddedPostgres(directory, port, "secret").start();
        var secondServer = new EmbeddedPostgres(directory, port, "secret")) {
      String url = firstServer.ensureDatabase("shop");
      assertThat(queryString(url, "secret", "show fsync")).isEqualTo("on");
      assertThatThrownBy(() -> queryString(url, "wrong", "select 1"))
          .hasMessageContaining("password authentication failed");

      secondServer.start();

      assertThat(queryString(url, "secret", "select current_database()")).isEqualTo("shop");
    }
    assertThat(Ports.isFree(port)).isTrue();
  }

  private static String queryString(String url, String password, String sql) throws SQLException {
    try (var connection = DriverManager.getConnection(url, EmbeddedPostgres.USER, password);
        var rows = connection.createStatement().executeQuery(sql)) {
      rows.next();
      return rows.getString(1);
    }
  }
}
