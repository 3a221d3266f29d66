package io.orderflow.engine.worker.mail;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.InetAddresses;
import java.time.Duration;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.springframework.mail.javamail.JavaMailSenderImpl;

/** Sets the Jakarta Mail properties that {@code spring.mail.properties} leaves unset. */
final class SmtpDefaults {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);

  /** The longest reply timeout of RFC 5321, 4.5.3.2: that of the reply to the end of the data. */
  private static final Duration READ_TIMEOUT = Duration.ofMinutes(10);

  /** The timeout for a data block in RFC 5321, 4.5.3.2.5. */
  private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(3);

  private SmtpDefaults() {}

  static void applyDefaults(JavaMailSenderImpl sender) {
    Properties properties = sender.getJavaMailProperties();
    String prefix = "mail." + getProtocol(sender) + ".";
    properties.putIfAbsent(prefix + "connectiontimeout", "" + CONNECT_TIMEOUT.toMillis());
    properties.putIfAbsent(prefix + "timeout", "" + READ_TIMEOUT.toMillis());
    properties.putIfAbsent(prefix + "writetimeout", "" + WRITE_TIMEOUT.toMillis());
    properties.putIfAbsent(prefix + "quitwait", "false");
    properties.putIfAbsent(prefix + "sendpartial", "true");
    properties.putIfAbsent(prefix + "ssl.checkserveridentity", "true");
    String password = sender.getPassword();
    if (password != null && !password.isEmpty() && !isLoopback(sender.getHost())) {
      // Jakarta Mail ignores this on a connection that starts with TLS.
      properties.putIfAbsent(prefix + "starttls.required", "true");
    }
  }

  static String getProtocol(JavaMailSenderImpl sender) {
    return requireNonNullElse(sender.getProtocol(), JavaMailSenderImpl.DEFAULT_PROTOCOL);
  }

  /**
   * Tests {@code host} without resolving it, because its DNS record can change before connecting.
   */
  private static boolean isLoopback(@Nullable String host) {
    return host != null
        && (host.equalsIgnoreCase("localhost")
            || (InetAddresses.isInetAddress(host)
                && InetAddresses.forString(host).isLoopbackAddress()));
  }
}
