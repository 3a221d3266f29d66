package io.orderflow.testkit.file;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import io.orderflow.common.message.EventDecoder;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.yaml.YamlElement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Parses the list under {@code events} with the decoder of the engine's input topic. */
final class EventParser {
  private static final String TIME_KEY = "after";
  private static final EventDecoder DECODER = new EventDecoder();

  /** The events that name a job id or task id, which a test cannot know. */
  private static final Pattern RESPONSE_TYPES =
      Pattern.compile("job\\.(complete|fail|heartbeat)|task\\.(claim|release|complete)");

  static final Map<String, List<String>> KEYS_BY_TYPE = findKeysByType();
  private static final List<String> ALL_KEYS =
      KEYS_BY_TYPE.values().stream().flatMap(List::stream).distinct().toList();

  private EventParser() {}

  /**
   * Returns the valid events, sorted by time.
   *
   * @param workflow the default workflow of an {@code order.add}
   */
  static List<TestCase.TimedEvent> parseEvents(YamlElement list, String workflow) {
    return list.readItems("a list of events").stream()
        .flatMap(item -> parseEvent(item, workflow).stream())
        .sorted(Comparator.comparing(TestCase.TimedEvent::after))
        .toList();
  }

  private static Optional<TestCase.TimedEvent> parseEvent(YamlElement item, String workflow) {
    Map<String, YamlElement> entries =
        item.readEntries("an event, such as {after: 2h, type: order.signal, name: paid}");
    YamlElement time = entries.remove(TIME_KEY);
    Duration after = time == null ? Duration.ZERO : time.readDuration();
    ObjectNode json = Json.createObject();
    entries.forEach((key, value) -> json.set(key, value.readJson()));
    String type = json.path("type").stringValueOpt().orElse("");
    if (RESPONSE_TYPES.matcher(type).matches()) {
      item.reportError(type + " needs an id that the engine makes. Put the response under 'jobs'.");
      return Optional.empty();
    }
    if (!item.isMapping() || !checkKeys(item, entries, type)) {
      return Optional.empty();
    }
    if (type.equals("order.add")) {
      json.putIfAbsent("workflow", json.stringNode(workflow));
    } else if (type.startsWith("order.")) {
      json.putIfAbsent("orderId", json.stringNode(TestCase.ORDER_ID));
    }
    return switch (DECODER.decode(Json.serialize(json))) {
      case EventDecoder.Valid(OrderEvent event) ->
          Optional.of(new TestCase.TimedEvent(after, event));
      case EventDecoder.Invalid invalid -> {
        item.reportError("this event is invalid. " + invalid.reason().message());
        yield Optional.empty();
      }
    };
  }

  /** Reports an unknown type or key, with a suggestion, and returns whether there is none. */
  private static boolean checkKeys(
      YamlElement item, Map<String, YamlElement> entries, String type) {
    List<String> knownKeys = KEYS_BY_TYPE.get(type);
    YamlElement typeValue = entries.get("type");
    if (knownKeys != null) {
      item.readFields("this event", knownKeys);
      return knownKeys.containsAll(entries.keySet());
    }
    if (typeValue == null) {
      item.readFields("this event", ALL_KEYS).requireValue("type");
    } else {
      typeValue.reportError(
          "there is no event type %s. %s"
              .formatted(
                  Strings.quote(typeValue.getRawText()),
                  SpellingSuggester.formatSuggestion(type, KEYS_BY_TYPE.keySet(), "Types")));
    }
    return false;
  }

  private static Map<String, List<String>> findKeysByType() {
    var keysByType = new TreeMap<String, List<String>>();
    for (JsonSubTypes.Type type : OrderEvent.class.getAnnotation(JsonSubTypes.class).value()) {
      if (!RESPONSE_TYPES.matcher(type.name()).matches()) {
        var keys = new ArrayList<>(List.of(TIME_KEY, "type"));
        Stream.of(type.value().getRecordComponents()).forEach(field -> keys.add(field.getName()));
        keysByType.put(type.name(), keys);
      }
    }
    return keysByType;
  }
}
