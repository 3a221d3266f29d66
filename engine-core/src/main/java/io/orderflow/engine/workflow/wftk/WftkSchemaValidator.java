package io.orderflow.engine.workflow.wftk;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates wftk tags, their attributes and their nesting. */
final class WftkSchemaValidator {
  private static final List<String> STEP_TAGS =
      List.of("sequence", "parallel", "task", "if", "alert", "data", "situation", "handle");

  /** Documentation attributes, which every element may have. */
  private static final Pattern DESCRIPTIVE_ATTRIBUTES =
      Pattern.compile(
          "name|label|title|author|description|comment|version|xmlns|(xmlns|xsi|xml):.*");

  private record TagSchema(
      List<String> requiredAttributes,
      List<String> optionalAttributes,
      List<String> allowedChildren,
      boolean allowsText) {}

  private static final TagSchema BLOCK_SCHEMA =
      new TagSchema(List.of(), List.of("id", "foreach", "values"), STEP_TAGS, false);
  private static final Map<String, TagSchema> SCHEMAS_BY_TAG =
      Map.ofEntries(
          Map.entry(
              "workflow", new TagSchema(List.of(), List.of("id"), getStepTagsWith("role"), false)),
          Map.entry("role", new TagSchema(List.of("name"), List.of(), List.of(), false)),
          Map.entry("sequence", BLOCK_SCHEMA),
          Map.entry("parallel", BLOCK_SCHEMA),
          Map.entry(
              "task",
              new TagSchema(
                  List.of("label"), List.of("id", "role", "agent"), List.of("data"), true)),
          Map.entry(
              "if",
              new TagSchema(
                  List.of("expr"), List.of("id"), getStepTagsWith("elseif", "else"), false)),
          Map.entry("elseif", new TagSchema(List.of("expr"), List.of(), STEP_TAGS, false)),
          Map.entry("else", new TagSchema(List.of(), List.of(), STEP_TAGS, false)),
          Map.entry(
              "alert",
              new TagSchema(List.of("to"), List.of("id", "type", "subject"), List.of(), true)),
          Map.entry(
              "data",
              new TagSchema(
                  List.of("name"),
                  List.of("type", "value", "storage", "readonly", "query", "database"),
                  List.of(),
                  true)),
          Map.entry("situation", new TagSchema(List.of("name"), List.of("id"), List.of(), true)),
          Map.entry("handle", new TagSchema(List.of(), List.of("situation"), STEP_TAGS, false)));

  private final WorkflowBuilder builder;

  WftkSchemaValidator(WorkflowBuilder builder) {
    this.builder = builder;
  }

  /**
   * Reports all unsupported content of {@code element}. Returns a copy without notes and invalid
   * children, or null if the element itself cannot be compiled.
   */
  @Nullable XmlElement validateElement(XmlElement element) {
    TagSchema schema = requireNonNull(SCHEMAS_BY_TAG.get(element.tag()));
    element.attributes().forEach((name, value) -> validateAttribute(element, schema, name, value));
    if (!schema.allowsText() && !element.text().isBlank()) {
      builder.reportError(
          element.position(),
          "<%s> holds the text %s. Put remarks in a <note>."
              .formatted(
                  element.tag(), Strings.quote(element.text().strip().replaceAll("\\s+", " "))));
    }
    List<XmlElement> children = new ArrayList<>();
    for (XmlElement child : element.children()) {
      if (schema.allowedChildren().contains(child.tag())) {
        Optional.ofNullable(validateElement(child)).ifPresent(children::add);
      } else if (!child.hasTag("note") && !builder.isErrorLimitReached()) {
        reportInvalidChild(element, schema, child);
      }
    }
    for (String name : schema.requiredAttributes()) {
      if (element.getStrippedAttribute(name).isEmpty()) {
        builder.reportError(
            element.position(), "<%s> needs the attribute '%s'.".formatted(element.tag(), name));
        return null;
      }
    }
    return new XmlElement(
        element.tag(), element.position(), element.attributes(), children, element.text());
  }

  private void validateAttribute(
      XmlElement element, TagSchema schema, String name, XmlAttribute attribute) {
    List<String> allowedAttributes =
        Stream.concat(schema.requiredAttributes().stream(), schema.optionalAttributes().stream())
            .toList();
    // A handler without 'situation' catches every failure, so a 'name' on it must be reported
    // instead of ignored.
    boolean isDescriptive =
        DESCRIPTIVE_ATTRIBUTES.matcher(name).matches()
            && !(element.hasTag("handle") && name.equals("name"));
    if (!allowedAttributes.contains(name) && !isDescriptive) {
      builder.reportError(
          attribute.startPosition(),
          "the attribute %s of <%s> is not supported. %s"
              .formatted(
                  Strings.quote(name),
                  element.tag(),
                  SpellingSuggester.formatSuggestion(name, allowedAttributes, "Attributes")));
    }
  }

  private void reportInvalidChild(XmlElement parent, TagSchema schema, XmlElement child) {
    String messageFormat =
        SCHEMAS_BY_TAG.containsKey(child.tag())
            ? "<%s> cannot stand in <%s>."
            : "the tag <%s> in <%s> is not supported.";
    List<String> allowedTags =
        Stream.concat(schema.allowedChildren().stream(), Stream.of("note")).toList();
    builder.reportError(
        child.position(),
        messageFormat.formatted(Strings.truncate(child.tag(), 80), parent.tag())
            + " "
            + SpellingSuggester.formatSuggestion(child.tag(), allowedTags, "Tags here"));
  }

  private static List<String> getStepTagsWith(String... extraTags) {
    return Stream.concat(STEP_TAGS.stream(), Stream.of(extraTags)).toList();
  }
}
