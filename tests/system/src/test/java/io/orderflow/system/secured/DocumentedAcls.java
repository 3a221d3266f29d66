package io.orderflow.system.secured;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import io.orderflow.common.kafka.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Parses the ACL table in {@code docs/operations.md}. A row's user name is the first word of its
 * principal.
 */
final class DocumentedAcls {
  private record Column(ResourceType type, List<AclOperation> operations) {}

  private static final String TABLE_HEADER =
      "| Principal | Read | Write | Manage | Groups | Transactional ids |";
  private static final List<Column> COLUMNS =
      List.of(
          new Column(TOPIC, List.of(READ)),
          new Column(TOPIC, List.of(WRITE)),
          new Column(TOPIC, List.of(CREATE, DESCRIBE, DESCRIBE_CONFIGS)),
          new Column(GROUP, List.of(READ)),
          new Column(TRANSACTIONAL_ID, List.of(WRITE)));
  private static final Pattern WORD_PATTERN = Pattern.compile("\\w+");
  private static final Pattern RESOURCE_NAME_PATTERN = Pattern.compile("`([^`]+)`");

  final List<String> users = new ArrayList<>();
  final List<AclBinding> bindings = new ArrayList<>();

  /** Substitutes {@code queue} into the worker's ACLs. */
  DocumentedAcls(String queue) throws IOException {
    Files.readAllLines(Path.of("../../docs/operations.md")).stream()
        .dropWhile(line -> !line.equals(TABLE_HEADER))
        .skip(2)
        .takeWhile(line -> line.startsWith("|"))
        .forEach(line -> addRow(line.replace("<queue>", queue).split("\\|", -1)));
  }

  /** Adds {@code newUser} with the ACLs of {@code user}, except those on {@code excludedTopic}. */
  void copyUser(String user, String newUser, String excludedTopic) {
    users.add(newUser);
    for (AclBinding binding : List.copyOf(bindings)) {
      if (binding.entry().principal().equals("User:" + user)
          && !binding.pattern().name().equals(excludedTopic)) {
        bindings.add(createBinding(binding.pattern(), newUser, binding.entry().operation()));
      }
    }
  }

  private static AclBinding createBinding(
      ResourcePattern resource, String user, AclOperation operation) {
    return new AclBinding(
        resource, new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW));
  }

  private void addRow(String[] cells) {
    String user =
        WORD_PATTERN
            .matcher(cells[1])
            .results()
            .findFirst()
            .orElseThrow()
            .group()
            .toLowerCase(Locale.ROOT);
    users.add(user);
    for (int i = 0; i < COLUMNS.size(); i++) {
      Column column = COLUMNS.get(i);
      RESOURCE_NAME_PATTERN
          .matcher(cells[i + 2])
          .results()
          .forEach(match -> addBindings(user, column, match.group(1)));
    }
  }

  private void addBindings(String user, Column column, String resourceName) {
    var resource =
        new ResourcePattern(
            column.type(),
            TopicNames.DEFAULT_PREFIX + resourceName.replace("*", ""),
            resourceName.endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL);
    for (AclOperation operation : column.operations()) {
      bindings.add(createBinding(resource, user, operation));
    }
  }
}
