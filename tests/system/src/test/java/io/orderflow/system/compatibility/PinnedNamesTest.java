package io.orderflow.system.compatibility;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.core.annotation.AnnotatedElementUtils.hasAnnotation;

import io.orderflow.common.alert.Alert;
import io.orderflow.common.alert.CheckRequest;
import io.orderflow.common.http.ProblemResponse;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.TaskField;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.common.message.WorkflowOutline;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.state.PersistentCounter;
import io.orderflow.engine.state.StateCodec;
import io.orderflow.engine.workflow.builtin.MailInput;
import io.orderflow.engine.workflow.builtin.SqlInput;
import io.orderflow.latecomer.LatecomerService;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.cbor.CBORMapper;

/**
 * Pins the names in stored state and in JSON. Jackson derives them from Java names and ignores
 * unknown properties, so a rename would otherwise lose data without an error.
 */
class PinnedNamesTest {
  @Test
  void engineStateAndInternalMessagesMatchTheList() throws Exception {
    Object codec = readField(findField(Bytecode.streamClasses(), StateCodec.class, true), null);
    var mapper =
        (ObjectMapper)
            readField(findField(Stream.of(StateCodec.class), CBORMapper.class, false), codec);

    PinnedList.assertMatches("engine-state.txt", describeState(StateCodec.class, mapper));
  }

  @Test
  void latecomerStateMatchesTheList() throws Exception {
    Field mapper = findField(streamModuleOf(LatecomerService.class), CBORMapper.class, true);

    PinnedList.assertMatches(
        "latecomer-state.txt",
        describeState(mapper.getDeclaringClass(), (ObjectMapper) readField(mapper, null)));
  }

  @Test
  void counterNamesAndKeyPartsMatchTheList() throws IOException {
    Stream<String> lines =
        Stream.of(
                findStringArguments(PersistentCounter.class).map(name -> "counter " + name),
                findStringArguments(StateKey.class).map(part -> "key part " + part),
                Bytecode.findStringConstants()
                    .filter(constant -> constant.matches("[a-z-]+:"))
                    .map(prefix -> "prefix constant " + prefix))
            .flatMap(Function.identity());

    PinnedList.assertMatches("keys.txt", lines.distinct());
  }

  /** Covers the topics, the workflows topic included, and HTTP between and to the services. */
  @Test
  void jsonMatchesTheList() throws IOException {
    // Types that are only written, or read by other means than a class literal.
    Stream<Type> messages =
        Stream.of(
            OrderEvent.class,
            JobRequest.class,
            Rejection.class,
            WatermarkRecord.class,
            TaskField.class,
            TransitionType.class,
            WorkflowOutline.class,
            Alert.class,
            CheckRequest.class,
            ProblemResponse.class,
            SqlInput.class,
            MailInput.class);
    Stream<Class<?>> decoded = Bytecode.findDecodedTypes(JsonMapper.class, ObjectMapper.class);
    Stream<Type> bodies =
        Bytecode.streamClasses()
            .filter(type -> hasAnnotation(type, RestController.class))
            .flatMap(controller -> Stream.of(controller.getDeclaredMethods()))
            .filter(method -> hasAnnotation(method, RequestMapping.class))
            .flatMap(PinnedNamesTest::streamBodyTypes);

    PinnedList.assertMatches(
        "json.txt",
        SerializedShapes.describeTypes(
            Json.MAPPER, Stream.concat(Stream.concat(messages, decoded), bodies))
            .stream());
  }

  /** Reads the bytecode, because some meters are registered only when they first count. */
  @Test
  void metricNamesMatchTheList() throws IOException {
    PinnedList.assertMatches(
        "metrics.txt",
        Bytecode.findStringsInCallers("io/micrometer/")
            .filter(name -> name.matches("orderflow(\\.[a-z]+)+"))
            .distinct());
  }

  /** Describes the types that {@code codec} decodes, and the key prefixes of its module. */
  private static Stream<String> describeState(Class<?> codec, ObjectMapper mapper) {
    Stream<String> prefixes =
        streamModuleOf(codec)
            .filter(Class::isEnum)
            .flatMap(type -> Stream.of(type.getDeclaredMethods()))
            .filter(method ->
                method.getReturnType() == StateKey.class && method.getParameterCount() == 0)
            .flatMap(method ->
                Stream.of(method.getDeclaringClass().getEnumConstants())
                    .map(constant -> (StateKey) ReflectionSupport.invokeMethod(method, constant)))
            .map(key -> "key prefix " + new String(key.getBytes(), US_ASCII));
    return Stream.concat(
        prefixes,
        SerializedShapes.describeTypes(mapper, Bytecode.findDecodedTypes(codec)).stream());
  }

  private static Stream<Type> streamBodyTypes(Method handler) {
    return Stream.concat(
        Stream.of(handler.getGenericReturnType()),
        Stream.of(handler.getParameters())
            .filter(parameter -> parameter.isAnnotationPresent(RequestBody.class))
            .map(Parameter::getParameterizedType));
  }

  /** Returns the string literals that are passed to methods with that return type. */
  private static Stream<String> findStringArguments(Class<?> returnType) {
    return Bytecode.findArguments(
            String.class,
            call -> call.typeSymbol().returnType().equals(Bytecode.toClassDesc(returnType)))
        .filter(literal -> !literal.isEmpty());
  }

  private static Stream<Class<?>> streamModuleOf(Class<?> member) {
    var module = member.getProtectionDomain().getCodeSource();
    return Bytecode.streamClasses()
        .filter(type -> type.getProtectionDomain().getCodeSource().equals(module));
  }

  private static Field findField(Stream<Class<?>> owners, Class<?> type, boolean isStatic) {
    List<Field> fields =
        owners
            .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
            .filter(it -> it.getType() == type && Modifier.isStatic(it.getModifiers()) == isStatic)
            .toList();
    assertThat(fields).as("fields of %s with static=%s", type, isStatic).hasSize(1);
    return fields.getFirst();
  }

  private static Object readField(Field field, Object owner) throws IllegalAccessException {
    field.setAccessible(true);
    return field.get(owner);
  }
}
