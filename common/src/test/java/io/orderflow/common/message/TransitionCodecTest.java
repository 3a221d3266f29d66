package io.orderflow.common.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransitionCodecTest {
  private static final String COMMON_FIELDS =
      """
      "orderId":"A1","runId":"r","seq":3,"workflow":"shop/checkout","version":"v","at":"2027-01-31T08:00:00.120Z",\
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type':'order.started',HEAD'eventId':'e','planDay':'2027-01-31','scheduledFor':'2027-01-31T08:00:00Z','parentOrderId':'p','variables':{'price':19.90}}",
        "{'type':'order.failed',HEAD'durationMs':5,'error':{'code':'c','message':'m'},'variables':{}}",
        "{'type':'step.completed',HEAD'step':'s','kind':'job','stepNo':1,'job':'j','attempt':2,'index':0,'durationMs':7,'variables':{'a':1}}",
        "{'type':'step.waiting',HEAD'step':'s','kind':'sync','stepNo':1,'reason':'sync','on':'close','session':'x','needs':{'w':2}}",
        "{'type':'step.started',HEAD'step':'s','kind':'task','stepNo':1,'taskId':'t','label':'l','role':'r','agent':'a','data':[1],'fields':[{'name':'ok','type':'boolean','required':true}]}",
        "{'type':'job.stopped','at':'2027-01-31T08:00:00Z','job':'j'}"
      })
  void transitionRoundTrips(String fixture) {
    String json = fixture.replace('\'', '"').replace("HEAD", COMMON_FIELDS);

    assertThat(TransitionCodec.encode(TransitionCodec.decode(json.getBytes(UTF_8))))
        .asString(UTF_8)
        .isEqualTo(json);
  }

  @Test
  void skipsUnknownFieldsAndTypes() {
    String json = "{\"type\":\"order.resumed\"," + COMMON_FIELDS + "\"more\":{\"seq\":9}}";

    assertThat(TransitionCodec.decode(json.getBytes(UTF_8))).extracting("seq").isEqualTo(3L);
    assertThat(TransitionCodec.decode(json.replace("resumed", "moved").getBytes(UTF_8))).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "7",
        "{",
        "{\"type\":\"order.started\"}",
        "{\"type\":\"job.stopped\",\"at\":\"noon\"}"
      })
  void rejectsMalformedTransition(String text) {
    assertThatThrownBy(() -> TransitionCodec.decode(text.getBytes(UTF_8)))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
