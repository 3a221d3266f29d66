package io.orderflow.system.upgrade;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.system.support.TestProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.flywaydb.core.Flyway;

/**
 * Writes and restores a fixture: the broker's log directory, which keeps offsets, topic ids and
 * append times, and the database's rows as SQL.
 */
final class UpgradeFixture {
  static final Path DIRECTORY = Path.of("src/test/resources/upgrade").toAbsolutePath();
  static final String CREATE_ARTICLES =
      "create table articles (id text primary key, stock integer check (stock >= 0))";

  private static final String ROWS_FILE = "rows.sql";
  private static final String SCHEMA_VERSION_FILE = "schema-version";
  private static final String MARKER_TOPIC = "orderflow.engine-ended-runs-changelog";
  private static final long MARKER_WINDOW_MS = Duration.ofHours(12).toMillis();

  private UpgradeFixture() {}

  static void dumpDatabase(Cluster cluster, Path directory) throws IOException, SQLException {
    List<String> statements = new ArrayList<>();
    for (String table :
        cluster.queryColumn("select tablename from pg_tables where schemaname = 'public'")) {
      String rows =
          cluster
              .queryColumn("select quote_literal(coalesce(json_agg(t), '[]')) from " + table + " t")
              .getFirst();
      statements.add("delete from " + table + ";");
      statements.add(
          "insert into %1$s overriding system value select * from json_populate_recordset(null::%1$s, %2$s);"
              .formatted(table, rows));
    }
    statements.addAll(
        cluster.queryColumn(
            "select format('select setval(%L, %s);', sequencename, last_value) from pg_sequences where last_value is not null"));
    Files.write(directory.resolve(ROWS_FILE), statements);
    Files.write(
        directory.resolve(SCHEMA_VERSION_FILE),
        cluster.queryColumn("select max(version::integer) from orderflow_migrations"));
  }

  /** Restores Flyway's history too, so the report service validates the release's checksums. */
  static void restoreDatabase(Cluster cluster, Path directory) throws IOException, SQLException {
    Flyway.configure()
        .dataSource(cluster.database.url(), cluster.database.user(), cluster.database.password())
        .locations("classpath:db/report")
        .table("orderflow_migrations")
        .skipDefaultCallbacks(true)
        .target(Files.readString(directory.resolve(SCHEMA_VERSION_FILE)).strip())
        .load()
        .migrate();
    cluster.executeSql(CREATE_ARTICLES);
    cluster.executeSql(Files.readString(directory.resolve(ROWS_FILE)));
  }

  static void writeArchive(Path directory, Path archive) throws IOException, InterruptedException {
    runTar(directory, "-czf", archive.toString(), "kafka", ROWS_FILE, SCHEMA_VERSION_FILE);
  }

  static void extractArchive(Path archive, Path directory)
      throws IOException, InterruptedException {
    runTar(directory, "-xzf", archive.toString());
  }

  /**
   * Appends a copy of each ended-run marker that is dated within the last 12 hours, because the
   * duplicate window is at most 31 days. A marker's key is the run's hash and its window's start,
   * and its value is the run's end time. The hash is kept, and both times move by whole windows.
   */
  static void renewEndedRunMarkers(Cluster cluster)
      throws ExecutionException, InterruptedException {
    try (var producer =
        new KafkaProducer<>(
            cluster.kafkaConfig.producerProperties(),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      for (var marker : readMarkers(cluster)) {
        long endedMs = ByteBuffer.wrap(marker.value()).getLong();
        long shiftMs = (System.currentTimeMillis() - endedMs) / MARKER_WINDOW_MS * MARKER_WINDOW_MS;
        var key = ByteBuffer.wrap(marker.key());
        int windowIndex = key.capacity() - Long.BYTES - Integer.BYTES;
        key.putLong(windowIndex, key.getLong(windowIndex) + shiftMs);
        byte[] value = ByteBuffer.allocate(Long.BYTES).putLong(endedMs + shiftMs).array();
        producer
            .send(new ProducerRecord<>(MARKER_TOPIC, marker.partition(), key.array(), value))
            .get();
      }
    }
  }

  private static List<ConsumerRecord<byte[], byte[]>> readMarkers(Cluster cluster) {
    try (var consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                    cluster.kafkaConfig.consumerProperties().get("bootstrap.servers"),
                "isolation.level", "read_committed",
                "auto.offset.reset", "earliest"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(MARKER_TOPIC).stream()
              .map(it -> new TopicPartition(MARKER_TOPIC, it.partition()))
              .toList());
      Map<TopicPartition, Long> endOffsets = consumer.endOffsets(consumer.assignment());
      List<ConsumerRecord<byte[], byte[]>> markers = new ArrayList<>();
      waitUntilAsserted(() -> {
        consumer.poll(Duration.ofMillis(50)).forEach(markers::add);
        assertThat(endOffsets)
            .allSatisfy(
                (partition, offset) -> assertThat(consumer.position(partition)).isEqualTo(offset));
      });
      return markers;
    }
  }

  private static void runTar(Path directory, String... arguments)
      throws IOException, InterruptedException {
    var command = new ArrayList<>(List.of("tar"));
    command.addAll(List.of(arguments));
    new TestProcess(directory, Map.of(), command).awaitExit().assertSuccess();
  }
}
