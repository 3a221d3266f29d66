package io.orderflow.system.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.cli.Orderflow;
import io.orderflow.common.message.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import tools.jackson.databind.JsonNode;

/** The exit code and the output of a command. */
public record CommandResult(int exitCode, String stdout, String stderr) {

  /** Runs the {@code orderflow} command in this JVM. */
  public static CommandResult runCommand(String... args) {
    var out = new StringWriter();
    var err = new StringWriter();
    int exitCode = Orderflow.runCommand(new PrintWriter(out), new PrintWriter(err), args);
    return new CommandResult(exitCode, out.toString(), err.toString());
  }

  /** Asserts exit code 0 and returns standard output. */
  public String assertSuccess() {
    assertThat(exitCode).as("%s", this).isZero();
    return stdout;
  }

  public JsonNode parseJsonOutput() {
    return Json.MAPPER.readTree(assertSuccess());
  }

  /** Asserts exit code 1, a rejection or failure, and returns standard error. */
  public String assertFailure() {
    assertThat(exitCode).as("%s", this).isEqualTo(1);
    return stderr;
  }

  /** Asserts exit code 2, a usage error, and returns standard error. */
  public String assertUsageError() {
    assertThat(exitCode).as("%s", this).isEqualTo(2);
    return stderr;
  }
}
