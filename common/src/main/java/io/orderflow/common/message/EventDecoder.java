package io.orderflow.common.message;

import static io.orderflow.common.message.RejectionCode.MALFORMED;
import static io.orderflow.common.message.RejectionCode.TOO_LARGE;
import static io.orderflow.common.message.RejectionCode.UNKNOWN_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decodes and validates order events. Every input yields an event or a rejection reason, never an
 * exception.
 */
public final class EventDecoder {
  public static final int DEFAULT_MAX_DEPTH = 64;
  public static final int DEFAULT_MAX_ID_CHARS = 256;

  /** Either a valid event or the reason for rejecting it. */
  public sealed interface DecodeResult {}

  public record Valid(OrderEvent event) implements DecodeResult {}

  /** A rejection reason, with the ids that could still be parsed. */
  public record Invalid(RejectionReason reason, @Nullable String orderId, @Nullable String eventId)
      implements DecodeResult {}

  private static final Map<String, Function<EventFieldReader, OrderEvent>> PARSERS_BY_TYPE =
      createParsers();

  private final ObjectReader reader;
  private final int maxIdChars;

  public EventDecoder() {
    this(DEFAULT_MAX_DEPTH, DEFAULT_MAX_ID_CHARS);
  }

  public EventDecoder(int maxDepth, int maxIdChars) {
    var factory =
        JsonFactory.builder()
            .streamReadConstraints(
                StreamReadConstraints.builder().maxNestingDepth(maxDepth).build());
    this.reader =
        Json.configureMapper(JsonMapper.builder(factory.build()))
            .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
            .build()
            .readerFor(JsonNode.class);
    this.maxIdChars = maxIdChars;
  }

  public DecodeResult decode(byte @Nullable [] value) {
    if (value == null || value.length == 0) {
      return createInvalidResult(MALFORMED, "The record has no value. An event is a JSON object.");
    }
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(value)).toString();
      // Skip the byte order mark of a file that was saved on Windows and piped into a producer.
      return decode(
          reader.<JsonNode>readValue(text.startsWith("\uFEFF") ? text.substring(1) : text));
    } catch (CharacterCodingException _) {
      return createInvalidResult(MALFORMED, "The value is not valid UTF-8.");
    } catch (StreamConstraintsException e) {
      return createInvalidResult(TOO_LARGE, Json.describeParseError(e));
    } catch (JacksonException e) {
      String column = e.getLocation() == null ? "" : " at column " + e.getLocation().getColumnNr();
      return createInvalidResult(
          MALFORMED, "The value is not valid JSON" + column + ": " + Json.describeParseError(e));
    }
  }

  private DecodeResult decode(JsonNode json) {
    if (!(json instanceof ObjectNode object)) {
      return createInvalidResult(
          MALFORMED,
          "An event is a JSON object, but the value is " + Json.describeValue(json) + ".");
    }
    var fields = new EventFieldReader(object, maxIdChars);
    String type = fields.readId("type");
    Function<EventFieldReader, OrderEvent> parser = PARSERS_BY_TYPE.get(type);
    if (parser == null) {
      fields.reject(
          UNKNOWN_TYPE,
          "There is no event type "
              + Strings.quote(type)
              + ". Types: "
              + String.join(", ", PARSERS_BY_TYPE.keySet())
              + ".");
      return fields.toInvalidResult();
    }
    OrderEvent event = parser.apply(fields);
    return fields.finishValidation(type) ? new Valid(event) : fields.toInvalidResult();
  }

  private static Invalid createInvalidResult(RejectionCode code, String message) {
    return new Invalid(code.withMessage(message), null, null);
  }

  private static Map<String, Function<EventFieldReader, OrderEvent>> createParsers() {
    Map<String, Function<EventFieldReader, OrderEvent>> parsers = new LinkedHashMap<>();
    parsers.put(
        "order.add",
        fields ->
            new OrderEvent.Add(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readId("workflow"),
                fields.readVariables(),
                fields.readInstant("scheduledFor"),
                fields.readOptionalId("run")));
    parsers.put(
        "job.complete",
        fields ->
            new OrderEvent.CompleteJob(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readId("jobId"),
                fields.readVariables(),
                fields.readAttemptReport()));
    parsers.put(
        "job.fail",
        fields ->
            new OrderEvent.FailJob(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readId("jobId"),
                fields.readString("message"),
                fields.readOptionalId("code"),
                fields.readBoolean("retry", true),
                fields.readDuration("retryAfter"),
                fields.readAttemptReport()));
    parsers.put(
        "job.heartbeat",
        fields ->
            new OrderEvent.HeartbeatJob(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readId("jobId"),
                fields.readOptionalId("worker"),
                fields.readInstant("startedAt")));
    parsers.put(
        "task.claim",
        fields ->
            new OrderEvent.ClaimTask(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readId("taskId"),
                fields.readId("user")));
    parsers.put(
        "task.release",
        fields ->
            new OrderEvent.ReleaseTask(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readId("taskId"),
                fields.readId("user")));
    parsers.put(
        "task.complete",
        fields ->
            new OrderEvent.CompleteTask(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readId("taskId"),
                fields.readId("user"),
                fields.readVariables()));
    parsers.put(
        "order.signal",
        fields ->
            new OrderEvent.Signal(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readId("name"),
                fields.readVariables()));
    parsers.put(
        "order.suspend",
        fields -> new OrderEvent.Suspend(fields.readOrderId(), fields.readEventId()));
    parsers.put(
        "order.resume",
        fields -> new OrderEvent.Resume(fields.readOrderId(), fields.readEventId()));
    parsers.put(
        "order.cancel",
        fields ->
            new OrderEvent.Cancel(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readOptionalString("reason"),
                fields.readBoolean("force", false)));
    parsers.put(
        "order.delete",
        fields ->
            new OrderEvent.Delete(
                fields.readOrderId(),
                fields.readEventId(),
                fields.readOptionalString("reason"),
                fields.readOptionalId("runId"),
                fields.readLong("expectedSeq"),
                fields.readBoolean("force", false)));
    parsers.put(
        "job.stop", fields -> new OrderEvent.StopJob(fields.readId("job"), fields.readEventId()));
    parsers.put(
        "job.unstop",
        fields -> new OrderEvent.UnstopJob(fields.readId("job"), fields.readEventId()));
    parsers.put(
        "queue.redeliver",
        fields ->
            new OrderEvent.RedeliverQueue(
                fields.readId("queue"), fields.readEventId(), fields.readLong("partition")));
    parsers.put("gaps.accept", fields -> new OrderEvent.AcceptGaps(fields.readEventId()));
    return parsers;
  }
}
