package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.Schedule;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.schedule.CronSchedule;
import io.orderflow.engine.workflow.schedule.ZonedCronExpression;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import tools.jackson.databind.node.ObjectNode;

/** Reads {@code schedules}. */
final class ScheduleReader {
  static final List<String> KEYS = List.of("cron", "zone", "variables");

  private ScheduleReader() {}

  static List<Schedule> readSchedules(YamlValue list, List<Workflow.Variable> declaredVariables) {
    var schedules = new ArrayList<Schedule>();
    for (YamlValue item : list.readItems("a list of {cron, zone}")) {
      if (list.builder().isErrorLimitReached()) {
        break;
      }
      YamlMapping fields = item.readMapping(KEYS);
      ZoneId zone = readZone(fields.requireValue("zone"));
      ObjectNode variables = readVariables(item, fields.getValue("variables"), declaredVariables);
      YamlValue cron = fields.requireValue("cron");
      try {
        schedules.add(
            new CronSchedule(new ZonedCronExpression(cron.getRawText(), zone), variables));
      } catch (IllegalArgumentException e) {
        cron.reportMismatch(
            "a cron line such as '30 6 * * MON-FRI', with five fields, or six with the seconds first (%s)"
                .formatted(Strings.truncate(String.valueOf(e.getMessage()), 160)));
      }
    }
    return schedules;
  }

  private static ZoneId readZone(YamlValue value) {
    try {
      return ZoneId.of(value.getRawText());
    } catch (DateTimeException _) {
      String suggestedZone =
          SpellingSuggester.findClosestMatch(
                  value.getRawText(), new TreeSet<>(ZoneId.getAvailableZoneIds()))
              .orElse("Europe/Berlin");
      value.reportMismatch("a time zone such as UTC or " + suggestedZone);
      return ZoneOffset.UTC;
    }
  }

  private static ObjectNode readVariables(
      YamlValue schedule, YamlValue variablesValue, List<Workflow.Variable> declaredVariables) {
    ObjectNode variables = Json.createObject();
    variablesValue
        .readEntries("a mapping of names to values")
        .forEach((name, value) ->
            variables.set(
                YamlReader.validateVariableName(name, value),
                ExpressionReader.readConstant(value)));
    for (Workflow.Variable variable : declaredVariables) {
      if (variable.required() && !variables.hasNonNull(variable.name()) && schedule.isMapping()) {
        schedule.reportError(
            "this schedule's orders would lack the required variable %s. Give it in 'variables'."
                .formatted(Strings.quote(variable.name())));
      }
    }
    return variables;
  }
}
