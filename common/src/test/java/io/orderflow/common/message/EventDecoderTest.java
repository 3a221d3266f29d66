package io.orderflow.common.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class EventDecoderTest {
  private static final String ADD_EVENT_JSON =
      """
      {"type":"order.add","orderId":"A1","eventId":"e1","workflow":"shop/checkout","scheduledFor":"2027-01-31T09:00:00+01:00","variables":{"price":19.90,"id":9007199254740993}}\
      """;

  private final EventDecoder decoder = new EventDecoder();

  private OrderEvent decodeValidEvent(String json) {
    return ((EventDecoder.Valid) decoder.decode(json.getBytes(UTF_8))).event();
  }

  private RejectionReason decodeRejectionReason(byte[] value) {
    return ((EventDecoder.Invalid) decoder.decode(value)).reason();
  }

  @Test
  void numbersKeepAllDigits() {
    var addEvent = (OrderEvent.Add) decodeValidEvent(ADD_EVENT_JSON);

    assertThat(addEvent.variables()).hasToString("{\"price\":19.90,\"id\":9007199254740993}");
    assertThat(addEvent.scheduledFor()).isEqualTo("2027-01-31T08:00:00Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2027-01-31T09:00:00+0100",
        "2027-01-31 09:00:00+01",
        "2027-01-31t08:00z",
        "2027-01-31T13:30:00.000+05:30"
      })
  void acceptsCommonInstantFormats(String text) {
    assertThat(decodeValidEvent(ADD_EVENT_JSON.replace("2027-01-31T09:00:00+01:00", text)))
        .isEqualTo(decodeValidEvent(ADD_EVENT_JSON));
  }

  @Test
  void numericOrderIdBecomesStringAndNullMeansAbsent() {
    assertThat(decodeValidEvent("{\"type\":\"order.cancel\",\"orderId\":4711,\"reason\":null}"))
        .isEqualTo(new OrderEvent.Cancel("4711", null, null));
  }

  @Test
  void ignoresByteOrderMarkAndCrlf() {
    assertThat(decodeValidEvent("\uFEFF" + ADD_EVENT_JSON + "\r\n"))
        .isEqualTo(decodeValidEvent(ADD_EVENT_JSON));
  }

  @Test
  void everyEventTypeRoundTrips() {
    ObjectNode variables = Json.createObject().put("a", "😀\0");
    List<OrderEvent> events =
        List.of(
            decodeValidEvent(ADD_EVENT_JSON),
            new OrderEvent.CompleteJob("o", "e", "j", variables),
            new OrderEvent.FailJob("o", null, "j", "m", "c", false),
            new OrderEvent.ClaimTask("o", null, "t", "u"),
            new OrderEvent.ReleaseTask("o", null, "t", "u"),
            new OrderEvent.CompleteTask("o", null, "t", "u", variables),
            new OrderEvent.Signal("o", null, "n", variables),
            new OrderEvent.Suspend("o", null),
            new OrderEvent.Resume("o", null),
            new OrderEvent.Cancel("o", null, "r"),
            new OrderEvent.Delete("o", null, "r", "run", 7L),
            new OrderEvent.StopJob("j", null),
            new OrderEvent.UnstopJob("j", "e"));

    assertThat(events)
        .allSatisfy(event ->
            assertThat(decoder.decode(Json.serialize(event)))
                .isEqualTo(new EventDecoder.Valid(event)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                                                    | malformed    | no value
          ` `                                                                   | malformed    | JSON
          null                                                                  | malformed    | the value is null
          [1]                                                                   | malformed    | the value is a list
          {"type":                                                              | malformed    | not valid JSON
          {"type":"order.resume","orderId":"a"} {}                              | malformed    | not valid JSON
          {"type":"order.resume","orderId":"a","orderId":"b"}                   | malformed    | Duplicate
          {"orderId":"a"}                                                       | malformed    | 'type' is missing
          {"type":"order.ad","orderId":"a"}                                     | unknown-type | order.add
          {"type":"order.add","orderId":"a"}                                    | malformed    | 'workflow' is missing
          {"type":"order.add","orderId":" ","workflow":"w"}                     | malformed    | 'orderId' is empty
          {"type":"order.add","orderId":"\\ud83d","workflow":"w"}               | malformed    | surrogate
          {"type":"order.add","orderId":true,"workflow":"w"}                    | malformed    | must be text or a number, but is true
          {"type":"order.add","orderId":"a","workflow":"w","varaibles":{}}      | malformed    | no field 'varaibles'
          {"type":"order.add","orderId":"a","workflow":"w","variables":[]}      | malformed    | must be an object
          {"type":"order.add","orderId":"a","workflow":"w","scheduledFor":"2027-01-31T08:00"} | malformed | with a zone
          {"type":"order.add","orderId":"a","workflow":"w","scheduledFor":"+99999-01-31T08:00Z"} | malformed | between the years
          {"type":"order.add","orderId":"a","workflow":"w","variables":{"a":1e99999999999}} | malformed | number is out of range
          {"type":"job.fail","orderId":"a","jobId":"j","message":"m","retry":"no"} | malformed | true or false
          {"type":"job.stop","job":"j","orderId":"a"}                           | malformed    | no field 'orderId'
          """)
  void rejectionMessageNamesCause(String json, String expectedCode, String expectedMessage) {
    RejectionReason reason = decodeRejectionReason(json.getBytes(UTF_8));

    assertThat(reason.message()).contains(expectedMessage);
    assertThat(reason.code().getWireName()).isEqualTo(expectedCode);
  }

  @Test
  void invalidResultKeepsParsableIds() {
    assertThat(decoder.decode(ADD_EVENT_JSON.replace("variables", "vars").getBytes(UTF_8)))
        .extracting("orderId", "eventId")
        .containsExactly("A1", "e1");
  }

  @Test
  void rejectsNonUtf8Encoding() {
    assertThat(
            decodeRejectionReason(ADD_EVENT_JSON.replace("A1", "Ä1").getBytes(ISO_8859_1))
                .message())
        .contains("UTF-8");
  }

  @Test
  void rejectsEventsOverIdLengthOrDepthLimit() {
    assertThat(
            decodeRejectionReason(ADD_EVENT_JSON.replace("A1", "x".repeat(257)).getBytes(UTF_8))
                .code())
        .isEqualTo(RejectionCode.TOO_LARGE);
    assertThat(
            decodeRejectionReason(
                    ADD_EVENT_JSON.replace("19.90", "[".repeat(100_000)).getBytes(UTF_8))
                .code())
        .isEqualTo(RejectionCode.TOO_LARGE);
    assertThat(decodeValidEvent(ADD_EVENT_JSON.replace("A1", "😀".repeat(256))).toRecordKey())
        .hasSize(512);
  }

  @Test
  void rejectionOfLargestRecordFitsInOneMebibyte() {
    byte[] value = new byte[1 << 20];
    Rejection rejection =
        Rejection.of(
            decodeRejectionReason(value),
            null,
            null,
            Instant.EPOCH,
            new Rejection.Source("t", 0, 0),
            value);

    assertThat(Json.serialize(rejection)).hasSizeLessThan(1 << 20);
    assertThat(rejection.truncated()).isTrue();
  }

  @Property(seed = "1", tries = 3000)
  void corruptedEventIsRejectedOrRoundTrips(
      @ForAll @IntRange(max = 150) int offset,
      @ForAll @Size(min = 1, max = 4) byte[] corruptBytes) {
    byte[] value = ADD_EVENT_JSON.getBytes(UTF_8);
    System.arraycopy(corruptBytes, 0, value, offset, corruptBytes.length);
    EventDecoder.DecodeResult decoded = decoder.decode(value);

    if (decoded instanceof EventDecoder.Valid valid) {
      assertThat(
              Json.serialize(
                  ((EventDecoder.Valid) decoder.decode(Json.serialize(valid.event()))).event()))
          .isEqualTo(Json.serialize(valid.event()));
    } else {
      assertThat(((EventDecoder.Invalid) decoded).reason().message()).isNotBlank();
    }
  }
}
