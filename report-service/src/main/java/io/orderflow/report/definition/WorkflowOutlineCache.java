package io.orderflow.report.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.WorkflowOutline;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Caches the active version and the outlines of each workflow. One thread writes, and any thread
 * may read.
 */
public final class WorkflowOutlineCache {
  private final Map<String, String> activeVersions = new ConcurrentSkipListMap<>();
  private final Map<String, byte[]> outlineJsonByKey = new ConcurrentHashMap<>();

  /** Returns the active version of each workflow, sorted by workflow name. */
  public Map<String, String> getActiveVersions() {
    return Collections.unmodifiableMap(activeVersions);
  }

  public Optional<WorkflowOutline> findActiveOutline(String workflow) {
    return Optional.ofNullable(activeVersions.get(workflow))
        .map(version -> outlineJsonByKey.get(WorkflowOutline.KEY_PREFIX + workflow + "@" + version))
        .map(json -> Json.deserialize(json, WorkflowOutline.class));
  }

  void applyRecord(@Nullable String key, byte @Nullable [] value) {
    if (key != null && key.startsWith(WorkflowOutline.KEY_PREFIX)) {
      outlineJsonByKey.compute(key, (_, _) -> value);
    } else if (key != null && key.startsWith(WorkflowOutline.CURRENT_KEY_PREFIX)) {
      activeVersions.compute(
          key.substring(WorkflowOutline.CURRENT_KEY_PREFIX.length()),
          (_, _) -> value == null ? null : new String(value, UTF_8));
    }
  }
}
