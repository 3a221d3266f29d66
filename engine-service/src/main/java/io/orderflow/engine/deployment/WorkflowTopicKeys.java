package io.orderflow.engine.deployment;

import io.orderflow.common.message.WorkflowOutline;

/** The record keys of the workflows topic. Readers ignore unknown keys. */
final class WorkflowTopicKeys {
  /** Followed by {@code name@version}. The value is a {@link StoredDefinition}. */
  static final String DEFINITION_PREFIX = "definition:";

  /**
   * Followed by the workflow name. The value is the current version, or null if the workflow is
   * retired.
   */
  static final String CURRENT_VERSION_PREFIX = WorkflowOutline.CURRENT_KEY_PREFIX;

  /**
   * Followed by the workflow name. The value is a {@link DirectoryDeploymentRecord}, or null if the
   * file was deleted.
   */
  static final String DIRECTORY_DEPLOYMENT_PREFIX = "live:";

  private WorkflowTopicKeys() {}

  static String formatDefinitionKey(String name, String version) {
    return DEFINITION_PREFIX + name + "@" + version;
  }

  static String formatOutlineKey(String name, String version) {
    return WorkflowOutline.KEY_PREFIX + name + "@" + version;
  }
}
