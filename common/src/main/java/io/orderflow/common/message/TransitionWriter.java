package io.orderflow.common.message;

import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Writes the parts of a transition as one flat JSON object. */
final class TransitionWriter {
  private static final InstantFormatCache INSTANT_CACHE = new InstantFormatCache();

  private final JsonGenerator generator;

  private TransitionWriter(JsonGenerator generator) {
    this.generator = generator;
  }

  static byte[] writeTransition(Transition transition) {
    var bytes = new ByteArrayOutputStream(0);
    try (JsonGenerator generator = Json.MAPPER.createGenerator(bytes)) {
      generator.writeStartObject();
      new TransitionWriter(generator).writeFields(transition);
      generator.writeEndObject();
    }
    return bytes.toByteArray();
  }

  private void writeFields(Transition transition) {
    writeString("type", transition.type().getWireName());
    if (transition instanceof Transition.OfRun runTransition) {
      writeString("orderId", runTransition.run().orderId());
      writeString("runId", runTransition.run().runId());
      writeNumber("seq", runTransition.seq());
      writeString("workflow", runTransition.run().workflow());
      writeString("version", runTransition.run().version());
    }
    writeString("at", INSTANT_CACHE.formatInstant(transition.at()));
    writeString("eventId", transition.eventId());
    switch (transition) {
      case Transition.OfStep step -> writeStepFields(step);
      case Transition.OfOrder order -> writeOrderFields(order);
      case Transition.OfJob job -> writeString("job", job.toRecordKey());
      case Transition.OfRecovery recovery -> writeString("queue", recovery.queue());
    }
  }

  private void writeOrderFields(Transition.OfOrder order) {
    writeString("planDay", order.planDay());
    writeString("scheduledFor", order.scheduledFor());
    writeNumber("durationMs", order.durationMs());
    writeObject("error", order.error());
    writeString("reason", order.reason());
    writeString("name", order.name());
    writeString("parentOrderId", order.parentOrderId());
    writeObject("variables", order.variables());
  }

  private void writeStepFields(Transition.OfStep step) {
    Transition.Execution execution = step.execution();
    writeString("step", execution.step());
    writeString("kind", execution.kind());
    writeNumber("stepNo", execution.stepNumber());
    writeString("job", execution.job());
    writeNumber("attempt", execution.attempt());
    writeNumber("index", execution.index());
    writeString("groupKey", execution.groupKey());
    writeNumber("durationMs", step.durationMs());
    writeObject("error", step.error());
    Transition.Wait waiting = step.waiting();
    if (waiting != null) {
      writeString("reason", waiting.reason());
      writeString("on", waiting.on());
      writeString("session", waiting.session());
      writeObject("needs", waiting.needs());
    }
    Transition.Task task = step.task();
    if (task != null) {
      writeString("taskId", task.taskId());
      writeString("label", task.label());
      writeString("role", task.role());
      writeString("agent", task.agent());
      writeObject("data", task.data());
      writeObject("fields", task.fields());
      writeString("user", task.user());
    }
    AttemptReport report = step.report();
    if (report != null) {
      writeString(
          "startedAt",
          report.startedAt() == null ? null : INSTANT_CACHE.formatInstant(report.startedAt()));
      writeString("worker", report.worker());
      writeString("log", report.log());
    }
    writeObject("variables", step.variables());
  }

  private void writeString(String name, @Nullable Object value) {
    if (value != null) {
      generator.writeStringProperty(name, value.toString());
    }
  }

  private void writeNumber(String name, @Nullable Number value) {
    if (value != null) {
      generator.writeNumberProperty(name, value.longValue());
    }
  }

  private void writeObject(String name, @Nullable Object value) {
    if (value != null) {
      generator.writePOJOProperty(name, value);
    }
  }
}
