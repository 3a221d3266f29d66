package io.orderflow.engine.partition;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.ClassPath;
import io.orderflow.engine.messaging.InternalMessage;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class MessageTypesTest {
  @Test
  void everyInternalMessageIsRegistered() throws IOException {
    List<Class<?>> implementations =
        ClassPath.from(getClass().getClassLoader()).getAllClasses().stream()
            .filter(type -> type.getName().startsWith("io.orderflow.engine."))
            .<Class<?>>map(ClassPath.ClassInfo::load)
            .filter(type -> InternalMessage.class.isAssignableFrom(type) && !type.isInterface())
            .toList();

    assertThat(MessageTypes.ALL).containsExactlyInAnyOrderElementsOf(implementations);
  }
}
