package io.orderflow.latecomer.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.platform.settings.StartupException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.io.ByteArrayResource;

class LatecomerSettingsTest {
  private static List<ScheduledCheck> bindChecks(String yaml) throws IOException {
    var resource = new ByteArrayResource(("orderflow.latecomer.checks: " + yaml).getBytes(UTF_8));
    return new Binder(
            ConfigurationPropertySources.from(
                new YamlPropertySourceLoader().load("test", resource)))
        .bindOrCreate("orderflow.latecomer", LatecomerSettings.class)
        .getScheduledChecks();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                  | list orders 30% or more (at least 1.0s) over the average of the last 10, in all workflows
          {a: {}}             | list orders 30% or more (at least 1.0s) over the average of the last 10, in all workflows
          {a: {percent: 12.5, predecessors: 3, workflows: [x/y]}} | list orders 12.5% or more (at least 1.0s) over the average of the last 3, in x/y
          {a: {absolute: 2h, min-excess: 0, past-plan-day: true, action: delete, folders: /night/}} | delete orders 2h00m or more (at least 0ms) over the average of the last 10, or past their plan day, in night/
          """)
  void settingsAreParsedToRule(String yaml, String expectedRule) throws IOException {
    assertThat(bindChecks(yaml))
        .map(scheduledCheck -> scheduledCheck.check().formatRule())
        .containsExactly(expectedRule);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {a: {percent: 10, absolute: 1m}}      | checks.a: percent and absolute are both set
          {a: {percent: -1}}                    | percent is -1
          {a: {percent: 30%}}                   | checks.a.percent is wrong
          {a: {absolute: 30}}                   | absolute is '30', but must be a duration
          {a: {min-excess: -1s}}                | min-excess is '-1s'
          {a: {predecessors: 0}}                | predecessors is 0
          {a: {action: remove}}                 | must be list or delete
          {a: {action: delete}}                 | must name folders or workflows
          {a: {action: delete, folders: []}}    | must name folders or workflows
          {a: {action: delete, folders: [" "]}} | folders holds an empty name
          {a: {workflows: ["shop/*"]}}          | takes no patterns
          {a: {every: 0s}}                      | every must be 100ms or more
          {a: {output: .}}                      | but must be a file
          {a: {output: target/x}, b: {output: target/x}} | written by another check too
          {action: delete}                      | a check is a mapping of settings
          """)
  void invalidSettingIsNamedInError(String yaml, String expectedMessage) {
    assertThatThrownBy(() -> bindChecks(yaml))
        .satisfies(exception ->
            assertThat(StartupException.describeFailure(exception)).contains(expectedMessage));
  }
}
