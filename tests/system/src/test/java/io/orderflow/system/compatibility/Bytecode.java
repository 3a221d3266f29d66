package io.orderflow.system.compatibility;

import static java.lang.constant.ConstantDescs.CD_Class;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeModel;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Searches the production classes by structure, so that no search depends on a Java name. */
final class Bytecode {
  private static final String ROOT_PACKAGE = "io.orderflow";
  private static final List<ClassModel> CLASSES = parseClasses();

  private Bytecode() {}

  static Stream<Class<?>> streamClasses() {
    return CLASSES.stream().map(model -> loadClass(model.thisClass().asSymbol()));
  }

  static boolean isProjectClass(Class<?> type) {
    return type.getName().startsWith(ROOT_PACKAGE);
  }

  /** Returns the constants of {@code type} that are loaded directly before the matching calls. */
  static <T> Stream<T> findArguments(Class<T> type, Predicate<InvokeInstruction> filter) {
    List<ConstantDesc> arguments = new ArrayList<>();
    for (ClassModel model : CLASSES) {
      for (var code : model.methods().stream().flatMap(it -> it.code().stream()).toList()) {
        List<ConstantDesc> constants = new ArrayList<>();
        for (var element : code) {
          if (element instanceof ConstantInstruction constant) {
            constants.add(constant.constantValue());
          } else if (element instanceof InvokeInstruction call) {
            if (filter.test(call)) {
              arguments.addAll(constants);
            }
            constants.clear();
          }
        }
      }
    }
    return arguments.stream().filter(type::isInstance).map(type::cast);
  }

  /** Returns the string literals of the methods that call into {@code internalNamePrefix}. */
  static Stream<String> findStringsInCallers(String internalNamePrefix) {
    return CLASSES.stream()
        .flatMap(model -> model.methods().stream())
        .flatMap(method -> method.code().stream())
        .filter(code ->
            code.elementStream()
                .anyMatch(it ->
                    it instanceof InvokeInstruction call
                        && call.owner().asInternalName().startsWith(internalNamePrefix)))
        .flatMap(CodeModel::elementStream)
        .flatMap(it ->
            it instanceof ConstantInstruction constant
                    && constant.constantValue() instanceof String literal
                ? Stream.of(literal)
                : Stream.empty());
  }

  /** Returns the values of all constant fields of type String. */
  static Stream<String> findStringConstants() {
    return CLASSES.stream()
        .flatMap(model -> model.fields().stream())
        .flatMap(field -> field.findAttribute(Attributes.constantValue()).stream())
        .map(attribute -> attribute.constant().constantValue())
        .filter(String.class::isInstance)
        .map(String.class::cast);
  }

  /**
   * Returns the classes whose literals are passed to one of {@code decoders}, or to a wrapper of
   * one: a class that has a decoder as a field and a method with a {@code Class} parameter.
   */
  static Stream<Class<?>> findDecodedTypes(Class<?>... decoders) {
    Set<ClassDesc> owners = new HashSet<>(Stream.of(decoders).map(Bytecode::toClassDesc).toList());
    List<ClassDesc> wrappers;
    do {
      wrappers =
          CLASSES.stream()
              .filter(
                  it -> it.fields().stream().anyMatch(f -> owners.contains(f.fieldTypeSymbol())))
              .filter(it ->
                  it.methods().stream()
                      .anyMatch(m -> m.methodTypeSymbol().parameterList().contains(CD_Class)))
              .map(it -> it.thisClass().asSymbol())
              .toList();
    } while (owners.addAll(wrappers));
    return findArguments(
            ClassDesc.class,
            call ->
                owners.contains(call.owner().asSymbol())
                    && call.typeSymbol().parameterList().contains(CD_Class))
        .map(Bytecode::loadClass);
  }

  static ClassDesc toClassDesc(Class<?> type) {
    return type.describeConstable().orElseThrow();
  }

  private static Class<?> loadClass(ClassDesc type) {
    return MethodType.fromMethodDescriptorString(
            "()" + type.descriptorString(), Bytecode.class.getClassLoader())
        .returnType();
  }

  private static List<ClassModel> parseClasses() {
    try {
      List<ClassModel> classes = new ArrayList<>();
      String pattern = "classpath*:" + ROOT_PACKAGE.replace('.', '/') + "/**/*.class";
      for (var file : new PathMatchingResourcePatternResolver().getResources(pattern)) {
        if (!file.getURL().toString().contains("/test-classes/")) {
          classes.add(ClassFile.of().parse(file.getContentAsByteArray()));
        }
      }
      return classes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
