package io.orderflow.engine.worker.mail;

import io.orderflow.client.JobFailedException;
import io.orderflow.common.message.Strings;
import io.orderflow.platform.settings.PropertyNames;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The sender address and the addresses of each role. The server is configured in {@code
 * spring.mail}.
 *
 * @param roleDomain if set, a role without addresses receives mail at its name in this domain
 */
@ConfigurationProperties("orderflow.mail")
public record MailSettings(
    @DefaultValue("orderflow@localhost") String from,
    @DefaultValue Map<String, List<String>> roles,
    @Nullable String roleDomain) {

  List<String> getRoleAddresses(String role) {
    return PropertyNames.findByName(roles, role)
        .orElseGet(() -> List.of(formatDefaultAddress(role)));
  }

  private String formatDefaultAddress(String role) {
    if (roleDomain == null) {
      throw JobFailedException.nonRetryable(
          "unknown-role",
          "Role %s has no address. Set %s in the engine's settings."
              .formatted(
                  Strings.quote(role),
                  PropertyNames.formatMapPropertyName("orderflow.mail.roles", role)));
    }
    return PropertyNames.toKebabCase(role) + "@" + roleDomain;
  }
}
