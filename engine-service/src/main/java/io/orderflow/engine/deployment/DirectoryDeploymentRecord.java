package io.orderflow.engine.deployment;

/**
 * The version that a live directory last published for a workflow. At startup it distinguishes a
 * file that was changed or deleted while the engine was down from a workflow that {@code deploy}
 * has published since.
 */
record DirectoryDeploymentRecord(int format, String directory, String version) {
  DirectoryDeploymentRecord(String directory, String version) {
    this(StoredDefinition.FORMAT_VERSION, directory, version);
  }
}
