package io.orderflow.report.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.TaskField;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskFormTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          NUMBER  | ' 19.90 '        | 19.90
          INTEGER | 9007199254740993 | 9007199254740993
          BOOLEAN | false            | false
          TEXT    | 007              | "007"
          DATE    | 2027-01-31       | "2027-01-31"
          LIST    | [1, 2]           | [1,2]
          OBJECT  | {"a": 1.50}      | {"a":1.50}
          ANY     | true             | true
          ANY     | 12 boxes         | "12 boxes"
          """)
  void inputIsParsedAsFieldType(TaskField.Type type, String rawValue, String expectedJson) {
    assertThat(Json.MAPPER.writeValueAsString(createForm(type, true, rawValue).toVariables()))
        .isEqualTo("{\"order.x\":" + expectedJson + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          NUMBER  | 1,200 | A comma could mean
          NUMBER  | NaN   | needs a number
          INTEGER | 1.5   | whole number
          LIST    | {}    | JSON list
          TEXT    | ' '   | needs a value
          """)
  void invalidInputReportsErrorAndKeepsRawValue(
      TaskField.Type type, String rawValue, String expectedError) {
    TaskForm.Input input = createForm(type, true, rawValue).inputs().get(0);

    assertThat(input.error()).contains(expectedError);
    assertThat(input.rawValue()).isEqualTo(rawValue);
  }

  @Test
  void emptyOptionalFieldIsOmitted() {
    TaskForm form = createForm(TaskField.Type.NUMBER, false, "");

    assertThat(form.hasErrors()).isFalse();
    assertThat(form.toVariables()).isEmpty();
  }

  private static TaskForm createForm(TaskField.Type type, boolean required, String rawValue) {
    return TaskForm.fromParameters(
        List.of(new TaskField("order.x", type, required, null, null)), Map.of("field0", rawValue));
  }
}
