package io.orderflow.system.secured;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.embedded.EmbeddedKafka;
import io.orderflow.embedded.Ports;
import io.orderflow.system.support.TestProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;

/** A broker that requires TLS and SASL authentication, and enforces ACLs. */
public final class SecuredKafka implements AutoCloseable {
  static final String SUPERUSER = "root";
  static final TopicNames TOPICS = new TopicNames(TopicNames.DEFAULT_PREFIX);

  /** All denied requests, including those that a client retries or ignores. */
  static final Set<String> DENIED_REQUESTS = ConcurrentHashMap.newKeySet();

  /** Kafka's standard authorizer, extended to record denied requests. */
  public static final class RecordingAuthorizer extends StandardAuthorizer {
    @Override
    public List<AuthorizationResult> authorize(
        AuthorizableRequestContext request, List<Action> actions) {
      List<AuthorizationResult> results = super.authorize(request, actions);
      for (int i = 0; i < actions.size(); i++) {
        Action action = actions.get(i);
        if (results.get(i) == AuthorizationResult.DENIED && action.logIfDenied()) {
          DENIED_REQUESTS.add(
              "%s %s %s"
                  .formatted(
                      request.principal().getName(),
                      action.operation(),
                      action.resourcePattern().name()));
        }
      }
      return results;
    }
  }

  final String password = UUID.randomUUID().toString();
  private final Path directory;
  private final EmbeddedKafka broker;

  SecuredKafka(Path directory, Collection<String> users) throws IOException, InterruptedException {
    this.directory = directory;
    runKeytool("-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1 -validity 2");
    runKeytool("-exportcert -rfc -file " + getCertificatePath().getFileName());
    String accounts =
        Stream.concat(Stream.of(SUPERUSER), users.stream())
            .map(user -> " user_%s=\"%s\"".formatted(user, password))
            .collect(joining("", "", ";"));
    var config = new HashMap<>(EmbeddedKafka.createSaslPlainConfig(SUPERUSER, password));
    config.putAll(
        Map.of(
            "listener.security.protocol.map",
            "CLIENT:SASL_SSL,CONTROLLER:PLAINTEXT",
            "listener.name.client.plain.sasl.jaas.config",
            formatJaasConfig(SUPERUSER, password).replace(";", accounts),
            "ssl.keystore.type",
            "PKCS12",
            "ssl.keystore.location",
            directory.resolve("broker.p12").toString(),
            "ssl.keystore.password",
            password,
            "ssl.truststore.type",
            "PEM",
            "ssl.truststore.location",
            getCertificatePath().toString(),
            "authorizer.class.name",
            RecordingAuthorizer.class.getName(),
            // ANONYMOUS applies only to the controller listener, which the broker itself uses
            // without authentication.
            "super.users",
            "User:" + SUPERUSER + ";User:ANONYMOUS"));
    broker =
        EmbeddedKafka.createSingleBroker(directory.resolve("kafka"), Ports.findFreePort(), config)
            .start();
  }

  void createAcls(List<AclBinding> acls) throws Exception {
    try (Admin admin = Admin.create(createClientProperties(SUPERUSER, password))) {
      admin.createAcls(acls).all().get();
      waitUntilAsserted(() ->
          assertThat(admin.describeAcls(AclBindingFilter.ANY).values().get()).containsAll(acls));
    }
  }

  KafkaClientConfig createKafkaConfig(String user) {
    return KafkaClientConfig.of(createClientProperties(user, password), TOPICS);
  }

  /**
   * Writes a client properties file for {@code user} and returns the {@code --kafka-config} option
   * for it.
   */
  String createConfigOption(String user, String userPassword) throws IOException {
    var properties = new Properties();
    properties.putAll(createClientProperties(user, userPassword));
    Path file = Files.createTempFile(directory, user, ".properties");
    try (var out = Files.newOutputStream(file)) {
      properties.store(out, null);
    }
    return "--kafka-config=" + file;
  }

  /**
   * Returns the settings that authenticate a service as {@code user}, without the trust store for
   * {@link #getCertificatePath}.
   */
  List<String> getServiceSettings(String user) {
    return List.of(
        "spring.kafka.bootstrap-servers=" + broker.getBootstrapServers(),
        "spring.kafka.security.protocol=SASL_SSL",
        "spring.kafka.properties.sasl.mechanism=PLAIN",
        "spring.kafka.properties.sasl.jaas.config=" + formatJaasConfig(user, password));
  }

  Path getCertificatePath() {
    return directory.resolve("ca.pem");
  }

  @Override
  public void close() {
    broker.close();
  }

  private Map<String, Object> createClientProperties(String user, String userPassword) {
    return Map.of(
        "bootstrap.servers",
        broker.getBootstrapServers(),
        "security.protocol",
        "SASL_SSL",
        "ssl.truststore.type",
        "PEM",
        "ssl.truststore.location",
        getCertificatePath().toString(),
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        formatJaasConfig(user, userPassword));
  }

  private static String formatJaasConfig(String user, String password) {
    return "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\";"
        .formatted(user, password);
  }

  private void runKeytool(String arguments) throws IOException, InterruptedException {
    String commandLine = arguments + " -alias broker -keystore broker.p12 -storepass " + password;
    Path keytool = Path.of(System.getProperty("java.home"), "bin", "keytool");
    new TestProcess(
            directory,
            Map.of(),
            Stream.concat(Stream.of(keytool.toString()), Stream.of(commandLine.split(" ")))
                .toList())
        .awaitExit()
        .assertSuccess();
  }
}
