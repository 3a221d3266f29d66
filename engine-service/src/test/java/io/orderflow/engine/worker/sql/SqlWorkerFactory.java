package io.orderflow.engine.worker.sql;

import io.orderflow.common.message.EventDecoder;
import io.orderflow.testsupport.TestServers;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Creates SQL workers from settings in the form that a user writes. */
public final class SqlWorkerFactory {
  private SqlWorkerFactory() {}

  /**
   * Creates a worker with {@code database} as the datasource {@code default}. {@code settings} omit
   * the prefix {@code orderflow.}.
   */
  public static SqlWorker createWorker(TestServers.Database database, String... settings) {
    var source = new MapConfigurationPropertySource();
    source.put("orderflow.datasources.default.url", database.url());
    source.put("orderflow.datasources.default.username", database.user());
    source.put("orderflow.datasources.default.password", database.password());
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      source.put("orderflow." + parts[0], parts[1]);
    }
    var binder = new Binder(source);
    return new SqlWorker(
        binder.bindOrCreate("orderflow", SqlSettings.class),
        binder
            .bind("orderflow.engine.limits.json-depth", Integer.class)
            .orElse(EventDecoder.DEFAULT_MAX_DEPTH));
  }
}
