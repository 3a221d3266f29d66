package io.orderflow.testkit.file;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.engine.workflow.yaml.YamlElement;
import io.orderflow.testkit.JobStub;
import java.util.List;

/** Parses the values under {@code jobs}. */
final class StubParser {
  static final List<String> STUB_KEYS = List.of("complete", "fail", "after");
  static final List<String> FAILURE_KEYS = List.of("code", "message", "retry", "retryAfter");

  private static final String NO_RESPONSE = "no-response";

  private StubParser() {}

  /** Parses one response, or a list with one for each attempt. */
  static List<JobStub> parseStubs(YamlElement value) {
    List<YamlElement> items = value.isList() ? value.readItems("a list") : List.of(value);
    if (items.isEmpty()) {
      value.reportError("the list of responses is empty. Give one for each attempt.");
    }
    return items.stream().map(StubParser::parseStub).toList();
  }

  private static JobStub parseStub(YamlElement value) {
    if (!value.isMapping()) {
      if (!value.getRawText().equals(NO_RESPONSE)) {
        value.reportMismatch("{complete: {…}}, {fail: {code: …}} or " + NO_RESPONSE);
      }
      return JobStub.noResponse();
    }
    YamlElement.Fields fields = value.readFields("this response", STUB_KEYS);
    YamlElement completion = fields.getValue("complete");
    YamlElement failure = fields.getValue("fail");
    if (completion.isPresent() && failure.isPresent()) {
      failure.reportErrorAtKey(
          "a response has 'complete' or 'fail', not both. For several attempts, write a list.");
    }
    JobStub stub =
        failure.isPresent()
            ? parseFailure(failure)
            : completion.isNull() ? JobStub.complete() : JobStub.complete(completion.readObject());
    return stub.after(fields.getValue("after").readDuration());
  }

  private static JobStub parseFailure(YamlElement value) {
    YamlElement.Fields fields = value.readFields("'fail'", FAILURE_KEYS);
    return JobStub.fail(
        requireNonNullElse(
            fields.getValue("code").readOptional(YamlElement::readText), "job-failed"),
        requireNonNullElse(
            fields.getValue("message").readOptional(YamlElement::readText), "The stub failed."),
        !fields.getValue("retry").isPresent() || fields.getValue("retry").readBoolean(),
        fields.getValue("retryAfter").readOptional(YamlElement::readDuration));
  }
}
