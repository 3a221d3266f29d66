package io.orderflow.engine.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.Workflow;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A materialized view of the workflows topic. One thread at a time writes, and any thread may read
 * without a lock. A version is compiled on first use.
 */
final class WorkflowCache {
  private static final Logger LOG = LoggerFactory.getLogger(WorkflowCache.class);

  private record CachedVersion(
      Supplier<StoredDefinition> stored, Supplier<Optional<Workflow>> compiled) {}

  private final Map<String, Map<String, CachedVersion>> versionsByName = new ConcurrentHashMap<>();
  private final Map<String, String> currentVersions = new ConcurrentHashMap<>();
  private final Map<String, DirectoryDeploymentRecord> directoryDeployments =
      new ConcurrentHashMap<>();
  private final Map<String, Optional<String>> pendingCurrentVersions = new HashMap<>();
  private final Map<String, Workflow> scheduledByName = new TreeMap<>();
  private volatile List<Workflow> scheduledWorkflows = List.of();

  /**
   * Applies one record. Changes to current versions take effect at {@link #commitCurrentVersions}.
   */
  void applyRecord(String key, byte @Nullable [] value) {
    String keySuffix = key.substring(key.indexOf(':') + 1);
    if (key.startsWith(WorkflowTopicKeys.CURRENT_VERSION_PREFIX)) {
      pendingCurrentVersions.put(
          keySuffix, Optional.ofNullable(value).map(bytes -> new String(bytes, UTF_8)));
    } else if (key.startsWith(WorkflowTopicKeys.DIRECTORY_DEPLOYMENT_PREFIX)) {
      directoryDeployments.compute(
          keySuffix,
          (_, _) ->
              value == null
                  ? null
                  : tryRead(key, () -> Json.deserialize(value, DirectoryDeploymentRecord.class))
                      .orElse(null));
    } else if (key.startsWith(WorkflowTopicKeys.DEFINITION_PREFIX)
        && value != null
        && keySuffix.contains("@")) {
      int separatorIndex = keySuffix.lastIndexOf('@');
      Supplier<StoredDefinition> stored = () -> StoredDefinition.decode(value);
      versionsByName
          .computeIfAbsent(keySuffix.substring(0, separatorIndex), _ -> new ConcurrentHashMap<>())
          .put(
              keySuffix.substring(separatorIndex + 1),
              new CachedVersion(
                  stored,
                  Suppliers.memoize(() -> tryRead(key, () -> stored.get().compileWorkflow()))));
    }
  }

  /**
   * Makes the pending current versions visible. Call it at the end of the topic, so that readers
   * never see a superseded version.
   */
  void commitCurrentVersions() {
    if (pendingCurrentVersions.isEmpty()) {
      return;
    }
    pendingCurrentVersions.forEach((name, version) -> {
      version.ifPresentOrElse(
          candidate -> currentVersions.put(name, candidate), () -> currentVersions.remove(name));
      scheduledByName.remove(name);
      version
          .map(candidate -> findCachedVersion(name, candidate))
          .filter(candidate ->
              tryRead(name, candidate.stored()).map(StoredDefinition::scheduled).orElse(false))
          .flatMap(candidate -> candidate.compiled().get())
          .ifPresent(workflow -> scheduledByName.put(name, workflow));
    });
    pendingCurrentVersions.clear();
    scheduledWorkflows = List.copyOf(scheduledByName.values());
  }

  Optional<Workflow> findCurrent(String name) {
    String version = currentVersions.get(name);
    return version == null ? Optional.empty() : findVersion(name, version);
  }

  Optional<String> findCurrentText(String name) {
    return Optional.ofNullable(currentVersions.get(name))
        .map(version -> findCachedVersion(name, version))
        .flatMap(version -> tryRead(name, version.stored()))
        .map(StoredDefinition::text);
  }

  Optional<Workflow> findVersion(String name, String version) {
    CachedVersion cachedVersion = findCachedVersion(name, version);
    return cachedVersion == null ? Optional.empty() : cachedVersion.compiled().get();
  }

  /** Returns whether the version's record has been read, whether or not it compiles. */
  boolean containsVersion(String name, String version) {
    return findCachedVersion(name, version) != null;
  }

  List<Workflow> getScheduledWorkflows() {
    return scheduledWorkflows;
  }

  /** Returns the current version of each workflow, by name. */
  Map<String, String> getCurrentVersions() {
    return Collections.unmodifiableMap(currentVersions);
  }

  Map<String, DirectoryDeploymentRecord> getDirectoryDeployments() {
    return Collections.unmodifiableMap(directoryDeployments);
  }

  private @Nullable CachedVersion findCachedVersion(String name, String version) {
    return versionsByName.getOrDefault(name, Map.of()).get(version);
  }

  /**
   * Returns the result of {@code reader}, or logs the error and returns empty, so that one
   * unreadable record does not affect other workflows.
   */
  private static <T> Optional<T> tryRead(String recordName, Supplier<T> reader) {
    try {
      return Optional.of(reader.get());
    } catch (RuntimeException | StackOverflowError e) {
      LOG.error("Cannot read {} in the workflows topic: {}", recordName, e.getMessage());
      return Optional.empty();
    }
  }
}
