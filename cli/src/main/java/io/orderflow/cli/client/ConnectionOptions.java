package io.orderflow.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.cli.terminal.CommandException;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Strings;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * The options for connecting to Kafka and the report service. The defaults match those of {@code
 * orderflow dev}.
 */
public final class ConnectionOptions {
  private static final String DEFAULT_BOOTSTRAP_SERVERS = "127.0.0.1:9092";
  private static final int CONNECT_TIMEOUT_MS = 5000;

  @Spec private CommandSpec spec;

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      defaultValue = "${env:ORDERFLOW_KAFKA}",
      order = 90,
      description =
          "Kafka's bootstrap servers (ORDERFLOW_KAFKA; default " + DEFAULT_BOOTSTRAP_SERVERS + ").")
  private @Nullable String bootstrapServers;

  @Option(
      names = "--kafka-config",
      paramLabel = "FILE",
      defaultValue = "${env:ORDERFLOW_KAFKA_CONFIG}",
      order = 91,
      description = "Kafka client properties, for SASL and TLS (ORDERFLOW_KAFKA_CONFIG).")
  private @Nullable Path kafkaConfigFile;

  @Option(
      names = "--topic-prefix",
      paramLabel = "PREFIX",
      defaultValue = "${env:ORDERFLOW_TOPIC_PREFIX:-" + TopicNames.DEFAULT_PREFIX + "}",
      order = 92,
      description = "(ORDERFLOW_TOPIC_PREFIX; default " + TopicNames.DEFAULT_PREFIX + ")")
  private String topicPrefix = TopicNames.DEFAULT_PREFIX;

  @Option(
      names = "--url",
      paramLabel = "URL",
      defaultValue = "${env:ORDERFLOW_URL:-http://127.0.0.1:8080}",
      order = 93,
      description = "The report service (ORDERFLOW_URL; default http://127.0.0.1:8080).")
  private String url = "";

  @Option(
      names = "--login",
      paramLabel = "NAME",
      defaultValue = "${env:ORDERFLOW_LOGIN}",
      order = 94,
      description =
          "Logs in at the URL (ORDERFLOW_LOGIN), with ORDERFLOW_PASSWORD or a prompt. Or set ORDERFLOW_TOKEN.")
  private @Nullable String login;

  /**
   * Creates the Kafka client configuration. Fails immediately if no bootstrap server is reachable,
   * because Kafka's clients would keep retrying.
   */
  public KafkaClientConfig createKafkaConfig() {
    Map<String, Object> properties = loadKafkaProperties();
    String resolvedServers =
        bootstrapServers != null
            ? bootstrapServers
            : properties.getOrDefault("bootstrap.servers", DEFAULT_BOOTSTRAP_SERVERS).toString();
    if (Stream.of(resolvedServers.split(",")).map(String::strip).noneMatch(this::isReachable)) {
      throw new CommandException(
          "Kafka does not answer at "
              + resolvedServers
              + ". Start 'orderflow dev', or give --kafka HOST:PORT.");
    }
    properties.put("bootstrap.servers", resolvedServers);
    properties.putIfAbsent("metric.reporters", "");
    return KafkaClientConfig.of(properties, new TopicNames(topicPrefix));
  }

  public ApiClient createApiClient() {
    if (!url.matches("https?://[^\\s/?#@]+(/[^\\s?#]*)?")) {
      throw new ParameterException(
          spec.commandLine(), "--url must look like http://HOST:PORT. Give a user with --login.");
    }
    return new ApiClient(url, getAuthorizationHeader());
  }

  /** Returns the {@code --login} name, or else the operating system's user name. */
  public String getUserName() {
    return requireNonNullElse(login, System.getProperty("user.name"));
  }

  private @Nullable String getAuthorizationHeader() {
    if (login == null) {
      String token = System.getenv("ORDERFLOW_TOKEN");
      return token == null ? null : "Bearer " + token.strip();
    }
    return "Basic "
        + Base64.getEncoder().encodeToString((login + ":" + readPassword()).getBytes(UTF_8));
  }

  private String readPassword() {
    String password = System.getenv("ORDERFLOW_PASSWORD");
    if (password != null) {
      return password;
    }
    char[] enteredPassword =
        Optional.ofNullable(System.console())
            .map(console -> console.readPassword("Password for %s: ", login))
            .orElseThrow(() ->
                new CommandException("Set ORDERFLOW_PASSWORD to the password of " + login + "."));
    return new String(enteredPassword);
  }

  private Map<String, Object> loadKafkaProperties() {
    Map<String, Object> settings = new HashMap<>();
    if (kafkaConfigFile != null) {
      try (var reader =
          new InputStreamReader(
              BOMInputStream.builder().setPath(kafkaConfigFile).get(), UTF_8.newDecoder())) {
        var properties = new Properties();
        properties.load(reader);
        properties.forEach((key, value) -> settings.put(key.toString(), value));
      } catch (IOException e) {
        throw CommandException.fromIoFailure("read " + kafkaConfigFile + " as UTF-8 properties", e);
      }
    }
    return settings;
  }

  private boolean isReachable(String server) {
    String host = Utils.getHost(server);
    Integer port = server.matches(".*:\\d{1,5}") ? Utils.getPort(server) : null;
    if (host == null || port == null || port > 65_535) {
      throw new ParameterException(
          spec.commandLine(), "--kafka must be HOST:PORT, but is " + Strings.quote(server) + ".");
    }
    try {
      return Stream.of(InetAddress.getAllByName(host))
          .anyMatch(address -> canConnect(new InetSocketAddress(address, port)));
    } catch (UnknownHostException _) {
      return false;
    }
  }

  private static boolean canConnect(InetSocketAddress address) {
    try (var socket = new Socket()) {
      socket.connect(address, CONNECT_TIMEOUT_MS);
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
