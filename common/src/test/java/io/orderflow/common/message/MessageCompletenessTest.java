package io.orderflow.common.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Builds each message type by reflection, with every component set. It fails when a new type or
 * component is missing from a hand-written codec.
 */
class MessageCompletenessTest {
  @Test
  void everyEventTypeAndComponentSurvivesDecoding() {
    assertThat(findRecordTypes(OrderEvent.class))
        .isNotEmpty()
        .allSatisfy(type -> {
          var event = (OrderEvent) createValue(type, TransitionType.ORDER_STARTED);
          assertThat(new EventDecoder().decode(Json.serialize(event)))
              .isEqualTo(new EventDecoder.Valid(event));
        });
  }

  @Test
  void everyTransitionTypeAndComponentSurvivesCodec() {
    Map<Class<?>, TransitionType> types =
        Map.of(
            Transition.OfOrder.class, TransitionType.ORDER_STARTED,
            Transition.OfStep.class, TransitionType.STEP_STARTED,
            Transition.OfJob.class, TransitionType.JOB_STOPPED,
            Transition.OfRecovery.class, TransitionType.QUEUE_REDELIVERED);
    assertThat(findRecordTypes(Transition.class))
        .containsExactlyInAnyOrderElementsOf(types.keySet());

    types.forEach((recordType, transitionType) -> {
      var transition = (Transition) createValue(recordType, transitionType);
      assertThat(TransitionCodec.decode(TransitionCodec.encode(transition))).isEqualTo(transition);
    });
  }

  private static List<Class<?>> findRecordTypes(Class<?> type) {
    return type.isRecord()
        ? List.of(type)
        : Stream.of(type.getPermittedSubclasses())
            .<Class<?>>flatMap(it -> findRecordTypes(it).stream())
            .distinct()
            .toList();
  }

  private static Object createValue(Class<?> type, TransitionType transitionType) {
    if (type.isRecord()) {
      Class<?>[] componentTypes =
          Stream.of(type.getRecordComponents())
              .map(RecordComponent::getType)
              .toArray(Class<?>[]::new);
      try {
        return type.getDeclaredConstructor(componentTypes)
            .newInstance(
                Stream.of(componentTypes).map(it -> createValue(it, transitionType)).toArray());
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("Cannot create " + type, e);
      }
    }
    return switch (type.getSimpleName()) {
      case "TransitionType" -> transitionType;
      case "String" -> "text";
      case "long", "Long" -> 7L;
      case "int", "Integer" -> 3;
      case "boolean" -> true;
      case "Instant" -> Instant.parse("2027-01-31T08:00:00Z");
      case "LocalDate" -> LocalDate.parse("2027-01-31");
      case "Duration" -> Duration.ofSeconds(5);
      case "ObjectNode", "JsonNode" -> Json.createObject().put("name", "value");
      case "Map" -> Map.of("workflow", 1);
      case "List" -> List.of();
      default -> throw new IllegalArgumentException("No sample value for " + type);
    };
  }
}
