package io.orderflow.cli.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.orderflow.client.JobContext;
import io.orderflow.client.JobFailedException;
import io.orderflow.client.StopReason;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Tests with real processes that none outlives its job or its worker. */
@EnabledOnOs(OS.LINUX)
@Timeout(60)
class ProcessTerminationTest {
  private static final Duration KILL_TIMEOUT = Duration.ofMillis(500);

  /** Starts one child in each way of detaching. Each appends its pid to the file {@code pids}. */
  private static final String START_CHILDREN =
      """
      child='echo $$ >>pids; exec sleep 120'
      : >pids
      sh -c "$child" &
      nohup sh -c "$child" >/dev/null 2>&1 &
      setsid sh -c "$child" &
      (sh -c "$child" &)
      (env -i setsid sh -c "trap '' TERM; $child" >/dev/null 2>&1 </dev/null &)
      until [ $(wc -l <pids) = 5 ]; do sleep 0.01; done
      echo $$ >>pids
      """;

  private static final int PROCESS_COUNT = 6;

  @TempDir Path directory;
  private final StringWriter workerLog = new StringWriter();
  private ProcessTracker tracker;

  @BeforeEach
  void createTracker() throws IOException {
    tracker = ProcessTracker.create(KILL_TIMEOUT);
  }

  @AfterEach
  void closeTracker() {
    tracker.close();
  }

  @Test
  void childrenOfFinishedProgramAreTerminatedAndDoNotHoldJobOpen() throws Exception {
    JsonNode result =
        createHandler(START_CHILDREN + "echo '{\"a\":1}'").handleJob(JobFixtures.createJob(null));

    assertThat(result).hasToString("{\"a\":1}");
    assertThat(readPids()).hasSize(PROCESS_COUNT).noneMatch(ProcessTerminationTest::isRunning);
    assertThat(workerLog.toString()).contains("background processes that the program left: 5");
  }

  @Test
  void deadlineTerminatesAllProcesses() throws Exception {
    JobContext job = JobFixtures.createJob(Instant.now().plusMillis(1500));
    ProcessJobHandler handler = createHandler(START_CHILDREN + "echo waiting; wait");

    assertThatThrownBy(() -> handler.handleJob(job))
        .isInstanceOfSatisfying(
            JobFailedException.class,
            failure -> assertThat(failure.getCode()).isEqualTo("timeout"));
    assertThat(readPids()).hasSize(PROCESS_COUNT).noneMatch(ProcessTerminationTest::isRunning);
    assertThat(job.getLog()).contains("waiting");
  }

  @Test
  void cancellationSendsSigtermAndThenSigkill() throws Exception {
    JobContext job = JobFixtures.createJob(null);
    String script = "trap 'echo got SIGTERM' TERM\n" + START_CHILDREN + "while :; do sleep 1; done";

    cancelWhenStarted(createHandler(script), job, PROCESS_COUNT);

    assertThat(readPids()).noneMatch(ProcessTerminationTest::isRunning);
    assertThat(job.getLog()).containsOnlyOnce("got SIGTERM");
    assertThat(workerLog.toString()).endsWith(": cancelled\n");
  }

  @Test
  void finishedJobLeavesProcessesOfOtherJobsRunning() throws Exception {
    Thread otherJob =
        Thread.startVirtualThread(
            new FutureTask<>(() ->
                createHandler("until [ -e go ]; do sleep 0.01; done\n" + START_CHILDREN + "wait")
                    .handleJob(JobFixtures.createJob(null))));
    try {
      createHandler("touch pids go; until [ $(wc -l <pids) = 6 ]; do sleep 0.01; done")
          .handleJob(JobFixtures.createJob(null));

      assertThat(readPids()).hasSize(PROCESS_COUNT).allMatch(ProcessTerminationTest::isRunning);
    } finally {
      otherJob.interrupt();
      otherJob.join();
    }
  }

  @Test
  void programLeadsItsOwnProcessGroup() throws Exception {
    JobContext job = JobFixtures.createJob(null);
    createHandler("echo $$ $(cut -d' ' -f5 /proc/$$/stat)").handleJob(job);

    String[] pidAndGroupId = job.getLog().strip().split(" ", -1);
    assertThat(pidAndGroupId[1]).isEqualTo(pidAndGroupId[0]);
  }

  @Test
  void untrackedProcessThatHoldsPipesDoesNotHoldJobOpen() throws Exception {
    String script = "prlimit --locks=1: sleep 120 & echo $! >pids; echo '{}'";
    try {
      assertThat(createHandler(script).handleJob(JobFixtures.createJob(null))).hasToString("{}");
    } finally {
      readPids().forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroy));
    }
  }

  @Test
  void sigkillOfWorkerTerminatesAllProcesses() throws Exception {
    Process worker =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                SingleJobWorker.class.getName(),
                START_CHILDREN + "wait")
            .directory(directory.toFile())
            .start();
    try {
      awaitPids(PROCESS_COUNT);
    } finally {
      worker.destroyForcibly();
    }

    await()
        .untilAsserted(() -> assertThat(readPids()).noneMatch(ProcessTerminationTest::isRunning));
  }

  @Test
  void trackerForOtherSystemsTerminatesDescendantsOnCancellation() throws Exception {
    tracker.close();
    tracker = new DescendantProcessTracker();
    String script = "sh -c 'trap \"\" TERM; echo $$ >>pids; exec sleep 120' & echo $$ >>pids; wait";

    cancelWhenStarted(createHandler(script), JobFixtures.createJob(null), 2);

    assertThat(readPids()).noneMatch(ProcessTerminationTest::isRunning);
  }

  /** A worker process that runs the script {@code args[0]} as one job. */
  static final class SingleJobWorker {
    private SingleJobWorker() {}

    static void main(String[] args) throws Exception {
      new ProcessJobHandler(
              List.of("sh", "-c", args[0]),
              ProcessTracker.create(KILL_TIMEOUT),
              KILL_TIMEOUT,
              new PrintWriter(new StringWriter()))
          .handleJob(JobFixtures.createJob(null));
    }
  }

  private void cancelWhenStarted(ProcessJobHandler handler, JobContext job, int processCount) {
    var task = new FutureTask<>(() -> handler.handleJob(job));
    Thread handlerThread = Thread.startVirtualThread(task);
    awaitPids(processCount);
    job.requestStop(StopReason.CANCELLED);
    handlerThread.interrupt();
    assertThatThrownBy(task::get).hasCauseInstanceOf(InterruptedException.class);
  }

  private void awaitPids(int expectedCount) {
    await()
        .atMost(Duration.ofSeconds(50))
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(() ->
            assertThat(readPids())
                .hasSize(expectedCount)
                .allMatch(ProcessTerminationTest::isRunning));
  }

  private List<Long> readPids() throws IOException {
    return Files.readAllLines(directory.resolve("pids")).stream().map(Long::valueOf).toList();
  }

  /** Returns false for a zombie, which {@link ProcessHandle#isAlive} counts as alive. */
  private static boolean isRunning(long pid) {
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }

  private ProcessJobHandler createHandler(String script) {
    return new ProcessJobHandler(
        List.of("sh", "-c", "cd \"$0\"\n" + script, directory.toString()),
        tracker,
        KILL_TIMEOUT,
        new PrintWriter(workerLog));
  }
}
