package io.orderflow.engine.frames;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import io.orderflow.common.message.StepKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StepKindTest {
  /** {@code RawOrder} reads a frame's type id as its kind. The built-in jobs share one frame. */
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"SQL", "EMAIL"})
  void kindIsTheTypeIdOfOneFrame(StepKind kind) {
    assertThat(Frame.class.getAnnotation(JsonSubTypes.class).value())
        .extracting(JsonSubTypes.Type::name)
        .containsOnlyOnce(kind.getWireName());
  }
}
