import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.orderflow.embedded.EmbeddedPostgres;
import io.orderflow.embedded.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.UUID;
import org.flywaydb.core.Flyway;
import org.jooq.codegen.GenerationTool;
import org.jooq.meta.jaxb.Configuration;
import org.jooq.meta.jaxb.Database;
import org.jooq.meta.jaxb.ForcedType;
import org.jooq.meta.jaxb.Generate;
import org.jooq.meta.jaxb.Generator;
import org.jooq.meta.jaxb.MatcherRule;
import org.jooq.meta.jaxb.MatcherTransformType;
import org.jooq.meta.jaxb.Matchers;
import org.jooq.meta.jaxb.MatchersTableType;
import org.jooq.meta.jaxb.Strategy;
import org.jooq.meta.jaxb.Target;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/**
 * Applies the migrations in {@code args[0]} to a temporary PostgreSQL database and generates its jOOQ classes into {@code args[1]}.
 */
class GenerateJooq {
  public static void main(String[] args) throws Exception {
    ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.ERROR);
    Path directory = Files.createTempDirectory("orderflow-jooq");
    String password = UUID.randomUUID().toString();
    try (var postgres = new EmbeddedPostgres(directory, Ports.findFreePort(), password).start()) {
      String url = postgres.getJdbcUrl("postgres");
      Flyway.configure()
          .dataSource(url, EmbeddedPostgres.USER, password)
          .locations("filesystem:" + args[0])
          .load()
          .migrate();
      try (var connection = DriverManager.getConnection(url, EmbeddedPostgres.USER, password)) {
        var tool = new GenerationTool();
        tool.setConnection(connection);
        tool.run(new Configuration().withGenerator(createGenerator(args[1])));
      }
    } finally {
      FileSystemUtils.deleteRecursively(directory);
    }
  }

  private static Generator createGenerator(String outputDirectory) {
    var tableNameMatcher =
        new MatchersTableType()
            .withExpression("orderflow_(.*)")
            .withTableClass(createFirstGroupRule(MatcherTransformType.PASCAL))
            .withTableIdentifier(createFirstGroupRule(MatcherTransformType.UPPER));
    return new Generator()
        .withDatabase(
            new Database()
                .withInputSchema("public")
                .withOutputSchemaToDefault(true)
                .withIncludes("(orderflow|report)_.*")
                .withIncludeIndexes(false)
                .withForcedTypes(
                    new ForcedType().withName("INSTANT").withIncludeTypes("timestamp.*")))
        .withStrategy(new Strategy().withMatchers(new Matchers().withTables(tableNameMatcher)))
        .withGenerate(new Generate().withRecords(false).withComments(false))
        .withTarget(
            new Target().withPackageName("io.orderflow.report.jooq").withDirectory(outputDirectory));
  }

  private static MatcherRule createFirstGroupRule(MatcherTransformType transform) {
    return new MatcherRule().withTransform(transform).withExpression("$1");
  }
}
