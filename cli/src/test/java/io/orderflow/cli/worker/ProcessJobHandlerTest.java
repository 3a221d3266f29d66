package io.orderflow.cli.worker;

import static io.orderflow.cli.worker.JobFixtures.LARGE_VARIABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.orderflow.client.JobContext;
import io.orderflow.client.JobFailedException;
import io.orderflow.client.StopReason;
import io.orderflow.common.message.AttemptReport;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Tests how a program's exit code and output become the job's result and logs. */
@Timeout(60)
class ProcessJobHandlerTest {
  private static final Duration KILL_TIMEOUT = Duration.ofMillis(300);
  private static ProcessTracker tracker;

  private final JobContext job = JobFixtures.createJob(null);
  private final StringWriter workerLog = new StringWriter();

  @BeforeAll
  static void createTracker() throws IOException {
    tracker = ProcessTracker.create(KILL_TIMEOUT);
  }

  @AfterAll
  static void closeTracker() {
    tracker.close();
  }

  @Test
  void requestIsWrittenToStdinAndVariablesAreReadFromStdout() throws Exception {
    assertThat(runScript("cat").get("variables")).isEqualTo(LARGE_VARIABLES);
  }

  @Test
  void programMayIgnoreInputAndPrintNothing() throws Exception {
    assertThat(runScript("true")).isNull();
    assertThat(job.getLog()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"done", "[1]", "[INFO] 3 rows", "1e9999999999", "rows: {\"a\":1}"})
  void textOutputIsTheAttemptLog(String text) throws Exception {
    assertThat(runScript("echo '" + text + "'")).isNull();
    assertThat(job.getLog()).isEqualTo(text + "\n");
  }

  @Test
  void validResultIsNotInTheAttemptLog() throws Exception {
    assertThat(runScript("echo charging >&2; echo '{\"card\":1}'")).hasToString("{\"card\":1}");
    assertThat(job.getLog()).isEqualTo("charging\n");
    assertThat(workerLog.toString()).contains("stderr: charging\n", "stdout: {\"card\":1}\n");
  }

  @Test
  void resultMayFollowByteOrderMarkAndWhitespace() throws Exception {
    assertThat(runScript("printf '\\357\\273\\277\\n  {\"a\":1}'")).hasToString("{\"a\":1}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          echo {a                     | invalid-output | {a
          echo {} {}                  | invalid-output | {} {}
          echo {}; echo done          | invalid-output | done
          echo '{"a":1e9999999999}'   | invalid-output | 1e9999999999
          echo {; yes 1234567890123456789 2>&- | too-large | 123
          """)
  void brokenObjectFailsWithoutRetry(String script, String expectedCode, String expectedLog) {
    JobFailedException failure = runFailingScript("(" + script + ") | head -c 1000001");
    assertThat(failure.getCode()).isEqualTo(expectedCode);
    assertThat(failure.isRetryable()).isFalse();
    assertThat(job.getLog()).contains(expectedLog);
  }

  @Test
  void failureHasTailOfStderrAsMessageAndBothStreamsAsLog() {
    JobFailedException failure =
        runFailingScript("echo started; seq 1000 >&2; echo declined >&2; exit 3");
    assertThat(failure.getCode()).isEqualTo("exit-3");
    assertThat(failure.isRetryable()).isTrue();
    assertThat(failure.getMessage())
        .startsWith("…")
        .endsWith("1000\ndeclined")
        .hasSizeLessThan(2010);
    assertThat(job.getLog()).contains("started\n", "declined\n");
  }

  @Test
  void attemptLogHasTheTailAndWorkerLogHasEveryLine() throws Exception {
    assertThat(runScript("seq -f '%060.0f' 20000")).isNull();

    assertThat(new AttemptReport(null, null, job.getLog()).log())
        .hasSize(AttemptReport.MAX_LOG_BYTES)
        .endsWith("020000\n");
    assertThat(readLoggedStdout().stream().map(Integer::valueOf).toList())
        .isEqualTo(IntStream.rangeClosed(1, 20_000).boxed().toList());
  }

  @Test
  void longLineIsSplitBetweenCharacters() throws Exception {
    runScript("yes $(printf '\\342\\202\\254') | head -n 10000 | tr -d '\\n'");

    assertThat(readLoggedStdout()).hasSize(4);
    assertThat(String.join("", readLoggedStdout())).isEqualTo("€".repeat(10_000));
  }

  @Test
  void workerLogEscapesControlCharacters() throws Exception {
    runScript("printf 'a\\033[2J\\rb\\000\\377\\r\\n'");

    assertThat(workerLog.toString())
        .contains(" export of order A1, attempt 1, stdout: a\\u001b[2J\\rb\\u0000\uFFFD\n");
  }

  @Test
  void outputThatChildWritesAfterProgramExitIsKept() throws Exception {
    assertThat(runScript("(sleep 0.1; echo '{\"late\":1}') &")).hasToString("{\"late\":1}");
  }

  @Test
  void programMayReopenItsStreams() throws Exception {
    runScript("echo one >/dev/stderr; echo two >/dev/stderr");
    assertThat(job.getLog()).isEqualTo("one\ntwo\n");
  }

  @Test
  void missingCommandInScriptFailsOnlyTheJob() {
    assertThat(runFailingScript("/no/such/program").getCode()).isEqualTo("exit-127");
  }

  @Test
  void programThatCannotStartStopsWorkerAndKeepsJob(@TempDir Path directory) throws Exception {
    Path script = Files.writeString(directory.resolve("script"), "#!/no/such/interpreter\n");
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    ProcessJobHandler handler = createHandler(script.toString());

    assertThatThrownBy(() -> handler.handleJob(job)).isInstanceOf(InterruptedException.class);
    assertThat(job.getStopReason()).isEqualTo(StopReason.SHUTDOWN);
    assertThat(handler.awaitFatalError())
        .hasMessageContaining(script.toString())
        .hasMessageEndingWith("The job stays in its queue.");
  }

  @Test
  void failureDuringShutdownKeepsJob() {
    ProcessJobHandler handler = createHandler("false");
    handler.markStopping();

    assertThatThrownBy(() -> handler.handleJob(job)).isInstanceOf(InterruptedException.class);
    assertThat(job.getStopReason()).isEqualTo(StopReason.SHUTDOWN);
  }

  private List<String> readLoggedStdout() {
    String separator = "stdout: ";
    return workerLog
        .toString()
        .lines()
        .filter(line -> line.contains(separator))
        .map(line -> line.substring(line.indexOf(separator) + separator.length()))
        .toList();
  }

  private JobFailedException runFailingScript(String script) {
    return catchThrowableOfType(JobFailedException.class, () -> runScript(script));
  }

  private JsonNode runScript(String script) throws InterruptedException {
    return createHandler("sh", "-c", script).handleJob(job);
  }

  private ProcessJobHandler createHandler(String... command) {
    return new ProcessJobHandler(
        List.of(command), tracker, KILL_TIMEOUT, new PrintWriter(workerLog));
  }
}
