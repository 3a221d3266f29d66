package io.orderflow.system.compatibility;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.annotation.AnnotationUtils;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.PropertyWriter;

/**
 * Describes what a mapper writes for each type that is reachable from some roots, one line for each
 * type and without its Java name.
 *
 * <ul>
 *   <li>{@code {name: type, ...}} is an object, after its type id if it has one.
 *   <li>{@code [#1: type, #0: type]} is written by position. Each number is a field's index in its
 *       class, which a rename does not change.
 *   <li>{@code enum "a" | "b"} lists the written values.
 * </ul>
 */
final class SerializedShapes {
  private final ObjectMapper mapper;
  private final SerializationContext context;
  private final Set<Class<?>> visited = new HashSet<>();
  private final List<String> lines = new ArrayList<>();

  private SerializedShapes(ObjectMapper mapper) {
    this.mapper = mapper;
    this.context = mapper._serializationContext();
  }

  static List<String> describeTypes(ObjectMapper mapper, Stream<? extends Type> roots) {
    var shapes = new SerializedShapes(mapper);
    roots.forEach(root -> shapes.describeReference(mapper.constructType(root)));
    return shapes.lines;
  }

  /** Returns how a property of this type is listed, and adds the lines of the types in it. */
  private String describeReference(JavaType type) {
    Class<?> rawType = type.getRawClass();
    if (rawType.isAnnotationPresent(JsonTypeInfo.class)) {
      // The subtypes declare what is written, whatever the base type's parameters are.
      addLines(rawType);
      return "object";
    }
    List<String> parameters =
        type.getBindings().getTypeParameters().stream().map(this::describeReference).toList();
    if (type.isMapLikeType()) {
      return "map<" + String.join(", ", parameters) + ">";
    }
    if (type.isContainerType()) {
      return "list<" + describeReference(type.getContentType()) + ">";
    }
    if (!Bytecode.isProjectClass(rawType)) {
      return rawType == Object.class ? "any" : rawType.getSimpleName().toLowerCase(Locale.ROOT);
    }
    if (rawType.isEnum()) {
      addLines(rawType);
      return "enum";
    }
    for (Method method : rawType.getDeclaredMethods()) {
      if (method.isAnnotationPresent(JsonValue.class)) {
        return describeReference(mapper.constructType(method.getGenericReturnType()));
      }
    }
    addLines(rawType);
    return "object";
  }

  private void addLines(Class<?> type) {
    if (!visited.add(type)) {
      return;
    }
    if (type.isEnum()) {
      lines.add(
          Stream.of(type.getEnumConstants())
              .map(constant -> mapper.valueToTree(constant).toString())
              .sorted()
              .collect(joining(" | ", "enum ", "")));
    } else if (Modifier.isAbstract(type.getModifiers())) {
      Bytecode.streamClasses().filter(type::isAssignableFrom).forEach(this::addLines);
    } else {
      lines.add(describeTypeId(type) + describeProperties(type));
    }
  }

  private String describeTypeId(Class<?> type) {
    JsonTypeInfo typeInfo = AnnotationUtils.findAnnotation(type, JsonTypeInfo.class);
    if (typeInfo == null) {
      return "";
    }
    Class<?> baseType =
        Bytecode.streamClasses()
            .filter(it -> it.isAssignableFrom(type) && it.isAnnotationPresent(JsonTypeInfo.class))
            .findFirst()
            .orElseThrow();
    String typeId =
        context
            .findTypeSerializer(mapper.constructType(baseType))
            .getTypeIdResolver()
            .idFromValueAndType(context, null, type);
    return "%s=\"%s\" "
        .formatted(typeInfo.property().isEmpty() ? "id" : typeInfo.property(), typeId);
  }

  private String describeProperties(Class<?> type) {
    List<PropertyWriter> properties = new ArrayList<>();
    context.findValueSerializer(type).properties().forEachRemaining(properties::add);
    JsonFormat format = type.getAnnotation(JsonFormat.class);
    if (format != null && format.shape() == JsonFormat.Shape.ARRAY) {
      List<String> fieldNames =
          Stream.of(type.getDeclaredFields())
              .filter(field -> !Modifier.isStatic(field.getModifiers()))
              .map(Field::getName)
              .toList();
      return properties.stream()
          .map(it -> {
            int index = fieldNames.indexOf(it.getMember().getName());
            return describeProperty(index < 0 ? "getter" : "#" + index, it);
          })
          .collect(joining(", ", "[", "]"));
    }
    return properties.stream()
        .map(it -> describeProperty(isUnwrapped(it) ? "(unwrapped)" : it.getName(), it))
        .sorted()
        .collect(joining(", ", "{", "}"));
  }

  private String describeProperty(String name, PropertyWriter property) {
    return name + ": " + describeReference(property.getType());
  }

  private static boolean isUnwrapped(PropertyWriter property) {
    return property instanceof BeanPropertyWriter writer && writer.isUnwrapping();
  }
}
