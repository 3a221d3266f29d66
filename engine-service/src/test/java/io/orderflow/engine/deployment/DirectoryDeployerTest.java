package io.orderflow.engine.deployment;

import static io.orderflow.engine.deployment.DeploymentFixture.createDefinition;
import static io.orderflow.engine.deployment.DeploymentFixture.createJobsYaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Tests with real files and a real broker, in virtual time. */
class DirectoryDeployerTest {
  @AutoClose
  private final DeploymentFixture fixture =
      new DeploymentFixture(TestServers.getBootstrapServers());

  private Path root;
  private DirectoryDeployer directoryDeployer;
  private Instant now = Instant.EPOCH;

  @BeforeEach
  void startWithOneWorkflow(@TempDir Path directory) throws IOException {
    root = directory.resolve("live");
    writeFile("shop/a.workflow.yaml", createJobsYaml("one", "two"));
    startDeployer();
  }

  private void startDeployer() {
    fixture.repository.readLatest();
    directoryDeployer = new DirectoryDeployer(root, fixture.repository, fixture.deployer);
    directoryDeployer.deployInitialFiles(now);
  }

  private void writeFile(String file, String text) throws IOException {
    DeploymentFixture.writeFile(root.resolve(file), text);
    now = now.plusMillis(1);
    Files.setLastModifiedTime(root.resolve(file), FileTime.from(now));
  }

  private String getFirstStepIdAfter(int seconds) {
    for (int i = 0; i <= seconds; i++) {
      now = now.plusSeconds(1);
      directoryDeployer.deployChanges(now);
    }
    return fixture.getFirstStepId("shop/a");
  }

  @Test
  void changeIsPublishedAfterDebounceDelay() throws IOException {
    writeFile("shop/a.workflow.yaml", createJobsYaml("uno", "two"));
    assertThat(getFirstStepIdAfter(0)).isEqualTo("one");
    assertThat(getFirstStepIdAfter(0)).isEqualTo("uno");
  }

  @Test
  void invalidFileKeepsLastValidVersionAcrossRestart() throws IOException {
    writeFile("shop/a.workflow.yaml", "steps: [{jbo: uno}]\n");
    assertThat(getFirstStepIdAfter(9)).isEqualTo("one");
    startDeployer();
    assertThat(getFirstStepIdAfter(9)).isEqualTo("one");
    assertThat(directoryDeployer.getErrorsByWorkflow().get("shop/a"))
        .singleElement()
        .asString()
        .contains("a.workflow.yaml:1:10: unknown key 'jbo'");

    writeFile("shop/a.workflow.yaml", createJobsYaml("uno", "two"));
    assertThat(getFirstStepIdAfter(1)).isEqualTo("uno");
    assertThat(directoryDeployer.getErrorsByWorkflow()).isEmpty();
  }

  @Test
  void validPrefixOfSlowWriteIsNotPublished() throws IOException {
    for (String partialContent :
        List.of("", createJobsYaml("uno"), createJobsYaml("uno") + "- job: tw")) {
      writeFile("shop/a.workflow.yaml", partialContent);
      assertThat(getFirstStepIdAfter(4)).isEqualTo("one");
    }
    assertThat(getFirstStepIdAfter(0)).isEqualTo("uno");
  }

  @Test
  void deletedFileRetiresWorkflowAndRestoredFileRedeploysIt() throws IOException {
    Files.delete(root.resolve("shop/a.workflow.yaml"));
    assertThat(getFirstStepIdAfter(4)).isEqualTo("one");
    assertThat(getFirstStepIdAfter(0)).isEqualTo("none");
    writeFile("shop/a.workflow.yaml", createJobsYaml("one", "two"));
    assertThat(getFirstStepIdAfter(1)).isEqualTo("one");
  }

  @Test
  void startupRetiresOnlyDeletedFilesOfOwnDirectory() throws IOException {
    fixture.deployer.publishDefinitions(
        List.of(createDefinition("deployed", createJobsYaml("one"))));
    Files.delete(root.resolve("shop/a.workflow.yaml"));
    new DirectoryDeployer(
            Files.createDirectory(root.resolveSibling("other")),
            fixture.repository,
            fixture.deployer)
        .deployInitialFiles(now);
    assertThat(fixture.getFirstStepId("shop/a")).isEqualTo("one");
    startDeployer();
    assertThat(fixture.repository.getCurrentVersions()).containsOnlyKeys("deployed");
  }

  @Test
  void laterDeploymentPersistsAfterRestartAndFileDeletion() throws IOException {
    fixture.deployer.publishDefinitions(List.of(createDefinition("shop/a", createJobsYaml("uno"))));
    startDeployer();
    Files.delete(root.resolve("shop/a.workflow.yaml"));
    assertThat(getFirstStepIdAfter(9)).isEqualTo("uno");
  }

  @Test
  void missingDirectoryRetiresNoWorkflow() throws IOException {
    Path movedDirectory = Files.move(root, root.resolveSibling("away"));
    assertThat(getFirstStepIdAfter(60)).isEqualTo("one");
    Files.move(movedDirectory, root);
    assertThat(getFirstStepIdAfter(9)).isEqualTo("one");
  }

  @Test
  void editorFilesAndSymlinkLoopsAreIgnored() throws IOException {
    for (String name :
        List.of(
            ".a.workflow.yaml.swp",
            "a.workflow.yaml~",
            "#a.workflow.yaml#",
            "._a.workflow.yaml",
            "4913",
            ".git/b.workflow.yaml")) {
      writeFile("shop/" + name, createJobsYaml("uno"));
    }
    Files.createSymbolicLink(root.resolve("shop/.#a.workflow.yaml"), Path.of("user@host.1"));
    Files.createSymbolicLink(root.resolve("shop/loop"), root);
    assertThat(getFirstStepIdAfter(9)).isEqualTo("one");
    assertThat(fixture.repository.getCurrentVersions()).containsOnlyKeys("shop/a");
    assertThat(directoryDeployer.getErrorsByWorkflow()).isEmpty();
  }

  @Test
  void configMapSymlinkSwapIsDeployed() throws IOException {
    root = root.resolveSibling("map");
    writeFile("..v1/shop/a.workflow.yaml", createJobsYaml("one", "two"));
    writeFile("..v2/shop/a.workflow.yaml", createJobsYaml("uno", "two"));
    Files.createSymbolicLink(root.resolve("..data"), Path.of("..v1"));
    Files.createSymbolicLink(root.resolve("shop"), Path.of("..data/shop"));
    startDeployer();

    Path link = Files.createSymbolicLink(root.resolve("..data_tmp"), Path.of("..v2"));
    Files.move(link, root.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    assertThat(getFirstStepIdAfter(1)).isEqualTo("uno");
    assertThat(fixture.repository.getCurrentVersions()).containsOnlyKeys("shop/a");
  }

  @Test
  void rejectedQueueNameBlocksOnlyItsWorkflow() throws IOException {
    writeFile("b.workflow.yaml", createJobsYaml("x.y"));
    getFirstStepIdAfter(1);
    writeFile("c.workflow.yaml", createJobsYaml("x_y"));
    for (int i = 0; i < 10; i++) {
      writeFile((i % 2 == 0 ? "a" : "d") + i + ".workflow.yaml", createJobsYaml("one"));
    }
    writeFile("shop/a.workflow.yaml", createJobsYaml("uno", "two"));
    assertThat(getFirstStepIdAfter(1)).isEqualTo("uno");
    assertThat(fixture.repository.getCurrentVersions()).hasSize(12).doesNotContainKey("c");
    assertThat(directoryDeployer.getErrorsByWorkflow().get("c"))
        .singleElement()
        .asString()
        .contains("collides");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void fileThatIsOpenForWritingIsPublishedOnlyOnceClosed() throws IOException {
    try (var writer = Files.newBufferedWriter(root.resolve("shop/a.workflow.yaml"))) {
      writer.write(createJobsYaml("uno"));
      writer.flush();
      assertThat(getFirstStepIdAfter(9)).isEqualTo("one");
      startDeployer();
      assertThat(getFirstStepIdAfter(0)).isEqualTo("one");
    }
    assertThat(getFirstStepIdAfter(9)).isEqualTo("uno");
  }

  @Test
  void fileThatLostStepsAndEndsWithinALineIsNotPublished() throws IOException {
    writeFile("shop/a.workflow.yaml", "steps:\n- job: un");
    assertThat(getFirstStepIdAfter(60)).isEqualTo("one");
    startDeployer();
    assertThat(getFirstStepIdAfter(0)).isEqualTo("one");
    assertThat(directoryDeployer.getErrorsByWorkflow().get("shop/a"))
        .singleElement()
        .asString()
        .contains("a.workflow.yaml:2:10: ", "seems truncated");

    writeFile("shop/a.workflow.yaml", createJobsYaml("uno"));
    assertThat(getFirstStepIdAfter(9)).isEqualTo("uno");
  }

  @Test
  void editedGroupKeyIsPublishedOnlyWithTheIdOfItsGate() throws IOException {
    writeFile("shop/a.workflow.yaml", "steps: [{group: country, steps: [{job: one}]}]\n");
    assertThat(getFirstStepIdAfter(9)).isEqualTo("country");
    String version = fixture.repository.getCurrentVersions().get("shop/a");

    writeFile("shop/a.workflow.yaml", "steps: [{group: region, steps: [{job: one}]}]\n");
    assertThat(getFirstStepIdAfter(9)).isEqualTo("country");
    assertThat(directoryDeployer.getErrorsByWorkflow().get("shop/a"))
        .singleElement()
        .asString()
        .contains("id: \"country\"");

    writeFile(
        "shop/a.workflow.yaml", "steps: [{id: country, group: region, steps: [{job: one}]}]\n");
    assertThat(getFirstStepIdAfter(9)).isEqualTo("country");
    assertThat(fixture.repository.getCurrentVersions().get("shop/a")).isNotEqualTo(version);
    assertThat(directoryDeployer.getErrorsByWorkflow()).isEmpty();
  }
}
