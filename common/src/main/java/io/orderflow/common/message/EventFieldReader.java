package io.orderflow.common.message;

import static io.orderflow.common.message.RejectionCode.MALFORMED;
import static io.orderflow.common.message.RejectionCode.TOO_LARGE;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads the typed fields of one event and records the first validation error. JSON null counts as
 * absent.
 */
final class EventFieldReader {
  private static final Instant MAX_INSTANT = Instant.parse("9999-01-01T00:00:00Z");

  private final ObjectNode json;
  private final int maxIdChars;
  private final List<String> knownFields = new ArrayList<>();
  private @Nullable RejectionReason rejectionReason;

  EventFieldReader(ObjectNode json, int maxIdChars) {
    this.json = json;
    this.maxIdChars = maxIdChars;
  }

  String readOrderId() {
    return readId("orderId");
  }

  @Nullable String readEventId() {
    return readOptionalId("eventId");
  }

  String readId(String name) {
    return requirePresent(name, readOptionalId(name));
  }

  @Nullable String readOptionalId(String name) {
    JsonNode value =
        readField(name, node -> node.isString() || node.isNumber(), "text or a number");
    if (value == null) {
      return null;
    }
    String id = value.asString();
    if (id.isBlank()) {
      reject(MALFORMED, "'" + name + "' is empty.");
    } else if (id.length() > maxIdChars && id.codePointCount(0, id.length()) > maxIdChars) {
      reject(
          TOO_LARGE, "'" + name + "' is longer than the limit of " + maxIdChars + " characters.");
    } else if (!Strings.isWellFormed(id)) {
      reject(MALFORMED, "'" + name + "' holds half of a surrogate pair.");
    } else {
      return id;
    }
    return null;
  }

  String readString(String name) {
    return requirePresent(name, readOptionalString(name));
  }

  @Nullable String readOptionalString(String name) {
    JsonNode value = readField(name, JsonNode::isString, "text");
    return value == null ? null : value.stringValue();
  }

  @Nullable ObjectNode readVariables() {
    return (ObjectNode) readField("variables", JsonNode::isObject, "an object");
  }

  boolean readBoolean(String name, boolean defaultValue) {
    JsonNode value = readField(name, JsonNode::isBoolean, "true or false");
    return value == null ? defaultValue : value.booleanValue();
  }

  @Nullable Long readLong(String name) {
    JsonNode value = readField(name, node -> node.isInt() || node.isLong(), "a whole number");
    return value == null ? null : value.longValue();
  }

  @Nullable Instant readInstant(String name) {
    String text = readOptionalString(name);
    if (text == null) {
      return null;
    }
    try {
      Instant instant = OffsetDateTime.parse(text, DateTimes.INPUT_FORMAT).toInstant();
      if (instant.isBefore(Instant.EPOCH) || instant.isAfter(MAX_INSTANT)) {
        reject(MALFORMED, "'" + name + "' must lie between the years 1970 and 9998.");
      }
      return instant;
    } catch (DateTimeParseException _) {
      reject(
          MALFORMED,
          "'"
              + name
              + "' must be an ISO-8601 instant with a zone, like 2027-01-31T08:00:00Z, but is "
              + Strings.quote(text)
              + ".");
      return null;
    }
  }

  @Nullable Duration readDuration(String name) {
    String text = readOptionalString(name);
    Duration duration = text == null ? null : Durations.parse(text).orElse(null);
    if (text != null && duration == null) {
      reject(
          MALFORMED,
          "'"
              + name
              + "' must be a duration like "
              + Durations.FORMAT_DESCRIPTION
              + ", but is "
              + Strings.quote(text)
              + ".");
    }
    return duration;
  }

  @Nullable AttemptReport readAttemptReport() {
    return AttemptReport.of(
        readInstant("startedAt"), readOptionalId("worker"), readOptionalString("log"));
  }

  void reject(RejectionCode code, String message) {
    if (rejectionReason == null) {
      rejectionReason = code.withMessage(message);
    }
  }

  /**
   * Checks for unknown fields and returns whether the event is valid. An unknown field replaces any
   * earlier error, because it is often the cause.
   */
  boolean finishValidation(String type) {
    for (String name : json.propertyNames()) {
      if (!knownFields.contains(name)) {
        rejectionReason =
            MALFORMED.withMessage(
                type
                    + " has no field "
                    + Strings.quote(name)
                    + ". Its fields: "
                    + String.join(", ", knownFields)
                    + ".");
        break;
      }
    }
    return rejectionReason == null;
  }

  EventDecoder.Invalid toInvalidResult() {
    return new EventDecoder.Invalid(
        requireNonNull(rejectionReason), readOptionalId("orderId"), readEventId());
  }

  private @Nullable JsonNode readField(
      String name, Predicate<JsonNode> typeCheck, String expectedType) {
    knownFields.add(name);
    JsonNode value = json.get(name);
    if (value == null || value.isNull()) {
      return null;
    }
    if (!typeCheck.test(value)) {
      reject(
          MALFORMED,
          "'" + name + "' must be " + expectedType + ", but is " + Json.describeValue(value) + ".");
      return null;
    }
    return value;
  }

  private String requirePresent(String name, @Nullable String value) {
    if (value == null) {
      reject(MALFORMED, "'" + name + "' is missing.");
      return "";
    }
    return value;
  }
}
