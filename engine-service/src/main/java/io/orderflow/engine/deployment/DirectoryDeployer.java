package io.orderflow.engine.deployment;

import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.loader.DirectoryScan;
import io.orderflow.engine.workflow.loader.ValidationResult;
import io.orderflow.engine.workflow.loader.WorkflowDefinition;
import io.orderflow.engine.workflow.loader.WorkflowFileLoader;
import io.orderflow.platform.topic.TopicException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deploys and retires workflows when their files change. It reacts only to file changes, not to
 * differences from the topic, so that two instances with temporarily different copies do not
 * overwrite each other.
 */
final class DirectoryDeployer {
  private static final Logger LOG = LoggerFactory.getLogger(DirectoryDeployer.class);

  private final Path root;
  private final WorkflowRepository workflowRepository;
  private final WorkflowDeployer deployer;
  private final ChangeDebouncer debouncer = new ChangeDebouncer();
  private final Map<String, List<String>> errorsByWorkflow = new ConcurrentHashMap<>();
  private final TruncationDetector truncationDetector;
  private Set<Path> unreadablePaths = Set.of();
  private Set<Path> filesBeingWritten = Set.of();

  DirectoryDeployer(Path root, WorkflowRepository workflowRepository, WorkflowDeployer deployer) {
    this.root = root.toAbsolutePath().normalize();
    this.workflowRepository = workflowRepository;
    this.deployer = deployer;
    this.truncationDetector = new TruncationDetector(workflowRepository);
  }

  /** Applies the changes made while the engine was down, without a debounce delay. */
  void deployInitialFiles(Instant now) {
    DirectoryScan scan = scanDirectory();
    var validDefinitions = new ArrayList<WorkflowDefinition>();
    loadFinishedFiles(debouncer.detectChanges(scan, now))
        .forEach((name, result) -> collectResult(name, result, validDefinitions));
    List<String> deletedNames =
        workflowRepository.getDirectoryDeployments().entrySet().stream()
            .filter(entry -> entry.getValue().directory().equals(root.toString()))
            .map(Map.Entry::getKey)
            .filter(name -> unreadablePaths.isEmpty() && !scan.files().containsKey(name))
            .toList();
    applyChanges(validDefinitions, deletedNames);
    LOG.info("Watching {}, which has {} workflow(s).", root, scan.files().size());
  }

  /**
   * Applies the changes whose debounce delay has elapsed. If it throws, the next call retries them.
   */
  void deployChanges(Instant now) {
    var validDefinitions = new ArrayList<WorkflowDefinition>();
    var deletedNames = new ArrayList<String>();
    var stableFiles = new TreeMap<String, List<DirectoryScan.FileEntry>>();
    Map<String, List<DirectoryScan.FileEntry>> changes =
        debouncer.detectChanges(scanDirectory(), now);
    changes.forEach((name, files) -> {
      if (files.isEmpty()
          && debouncer.isStableFor(name, ChangeDebouncer.INCOMPLETE_FILE_DELAY, now)) {
        deletedNames.add(name);
      } else if (!files.isEmpty()
          && debouncer.isStableFor(name, ChangeDebouncer.DEBOUNCE_DELAY, now)) {
        stableFiles.put(name, files);
      }
    });
    loadFinishedFiles(stableFiles)
        .forEach((name, result) -> {
          if (debouncer.isStableFor(name, ChangeDebouncer.INCOMPLETE_FILE_DELAY, now)
              || result.definitions().stream().noneMatch(truncationDetector::mayBeTruncated)) {
            collectResult(name, result, validDefinitions);
          }
        });
    applyChanges(validDefinitions, deletedNames);
    deletedNames.forEach(debouncer::markHandled);
  }

  /** Returns the errors of the files that could not be loaded, by workflow name. */
  Map<String, List<String>> getErrorsByWorkflow() {
    return new TreeMap<>(errorsByWorkflow);
  }

  private DirectoryScan scanDirectory() {
    DirectoryScan scan = DirectoryScan.of(root);
    if (!scan.unreadablePaths().isEmpty()
        && !scan.unreadablePaths().keySet().equals(unreadablePaths)) {
      LOG.warn(
          "Cannot list {}. No workflow is retired meanwhile.", scan.unreadablePaths().keySet());
    }
    unreadablePaths = scan.unreadablePaths().keySet();
    return scan;
  }

  /**
   * Loads {@code filesByName}, except for the files that are open for writing or change while they
   * are read. Those stay pending.
   */
  private Map<String, ValidationResult> loadFinishedFiles(
      Map<String, List<DirectoryScan.FileEntry>> filesByName) {
    var results = new TreeMap<String, ValidationResult>();
    if (filesByName.isEmpty()) {
      return results;
    }
    filesByName.forEach(
        (name, files) -> results.put(name, WorkflowFileLoader.loadWorkflow(name, files)));
    // The order matters: a writer that finishes after the read is detected by the second scan.
    Set<Path> openFiles =
        OpenFileDetector.findFilesOpenForWriting(
            filesByName.values().stream()
                .flatMap(List::stream)
                .map(DirectoryScan.FileEntry::path)
                .toList());
    Map<String, List<DirectoryScan.FileEntry>> filesAfterRead = DirectoryScan.of(root).files();
    filesByName.forEach((name, files) -> {
      if (!files.equals(filesAfterRead.get(name))
          || files.stream().anyMatch(file -> openFiles.contains(file.path()))) {
        results.remove(name);
      }
    });
    openFiles.stream()
        .filter(file -> !filesBeingWritten.contains(file))
        .forEach(file -> LOG.warn("{} is open for writing. It is deployed once closed.", file));
    filesBeingWritten = openFiles;
    return results;
  }

  /** Returns whether {@code definition} may replace the current version, or records its errors. */
  private boolean checkUpgrade(WorkflowDefinition definition) {
    if (isDeployedFromDirectory(definition.getName(), definition.getVersion())) {
      return true;
    }
    List<Diagnostic> errors =
        truncationDetector
            .findTruncation(definition)
            .map(List::of)
            .orElseGet(() -> workflowRepository.findUpgradeErrors(definition));
    if (!errors.isEmpty()) {
      recordErrors(definition.getName(), errors.stream().map(Diagnostic::toString).toList());
    }
    return errors.isEmpty();
  }

  private void collectResult(
      String name, ValidationResult validationResult, List<WorkflowDefinition> validDefinitions) {
    validDefinitions.addAll(validationResult.definitions());
    if (!validationResult.isValid()) {
      recordErrors(
          name, validationResult.diagnostics().stream().map(Diagnostic::toString).toList());
    }
  }

  private void recordErrors(String name, List<String> errors) {
    errorsByWorkflow.put(name, errors);
    debouncer.markHandled(name);
    String version = workflowRepository.getCurrentVersions().get(name);
    String consequence =
        version == null ? "it is not deployed" : "version " + version + " stays active";
    LOG.error("Cannot load {}, so {}:\n{}", name, consequence, String.join("\n", errors));
  }

  private void applyChanges(List<WorkflowDefinition> validDefinitions, List<String> deletedNames) {
    if (validDefinitions.isEmpty() && deletedNames.isEmpty()) {
      return;
    }
    workflowRepository.readLatest();
    publishDefinitions(validDefinitions.stream().filter(this::checkUpgrade).toList());
    // Do not retire a version that the deploy command has published since.
    List<String> retiredNames =
        deletedNames.stream()
            .filter(name ->
                isDeployedFromDirectory(name, workflowRepository.getCurrentVersions().get(name)))
            .toList();
    deployer.retireWorkflows(retiredNames);
    deployer.deleteDeploymentRecords(deletedNames);
    deletedNames.forEach(errorsByWorkflow::remove);
    retiredNames.forEach(name -> LOG.info("Retired {} because its file was deleted.", name));
    workflowRepository.readLatest();
  }

  private boolean isDeployedFromDirectory(String name, @Nullable String version) {
    DirectoryDeploymentRecord deploymentRecord =
        workflowRepository.getDirectoryDeployments().get(name);
    return deploymentRecord != null && deploymentRecord.version().equals(version);
  }

  private void publishDefinitions(List<WorkflowDefinition> definitions) {
    List<WorkflowDefinition> changedDefinitions =
        definitions.stream()
            .filter(definition ->
                !isDeployedFromDirectory(definition.getName(), definition.getVersion()))
            .toList();
    try {
      deployer.publishDefinitions(changedDefinitions);
    } catch (KafkaException | TopicException e) {
      if (e instanceof RetriableException
          || e.getCause() instanceof RetriableException
          || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      // Kafka permanently rejects one of the definitions, for example for its queue name. Bisection
      // finds it in few round trips and publishes the others.
      if (definitions.size() == 1) {
        recordErrors(definitions.getFirst().getName(), List.of(String.valueOf(e.getMessage())));
      } else {
        int middleIndex = definitions.size() / 2;
        publishDefinitions(definitions.subList(0, middleIndex));
        publishDefinitions(definitions.subList(middleIndex, definitions.size()));
      }
      return;
    }
    deployer.writeDeploymentRecords(
        root.toString(),
        definitions.stream()
            .filter(definition ->
                !new DirectoryDeploymentRecord(root.toString(), definition.getVersion())
                    .equals(workflowRepository.getDirectoryDeployments().get(definition.getName())))
            .toList());
    changedDefinitions.forEach(definition ->
        LOG.info("Deployed {}, version {}.", definition.getName(), definition.getVersion()));
    definitions.forEach(definition -> errorsByWorkflow.remove(definition.getName()));
    definitions.forEach(definition -> debouncer.markHandled(definition.getName()));
  }
}
