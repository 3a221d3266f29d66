package io.orderflow.engine.workflow.wftk;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.TaskField;
import io.orderflow.engine.workflow.ExpressionException;
import io.orderflow.engine.workflow.expression.ExtremeValues;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

@Timeout(60)
class ScalarPropertiesTest {
  @Test
  void extremeValuesConvertOrThrowAnExpressionException() {
    for (JsonNode value : ExtremeValues.ALL) {
      for (TaskField.Type type : TaskField.Type.values()) {
        try {
          assertThat(ScalarConverter.convertToType("x", value, type).isNull())
              .isEqualTo(value.isNull());
        } catch (ExpressionException e) {
          assertThat(e).hasMessageContaining("is not of type " + type.getWireName());
        }
      }
    }
  }

  @Test
  void comparisonsOfExtremeValuesAreSymmetric() {
    for (JsonNode left : ExtremeValues.ALL) {
      for (JsonNode right : ExtremeValues.ALL) {
        assertThat(ComparisonOperator.LESS_THAN.evaluate(left, right))
            .isEqualTo(ComparisonOperator.GREATER_THAN.evaluate(right, left));
        assertThat(ComparisonOperator.EQUAL.evaluate(left, right))
            .isEqualTo(ComparisonOperator.EQUAL.evaluate(right, left));
      }
    }
  }

  @Test
  void storedTimestampsCompareChronologically() {
    JsonNode time = StringNode.valueOf("2027-01-31T08:00:00Z");
    assertThat(
            ComparisonOperator.LESS_THAN.evaluate(
                time, StringNode.valueOf("2027-01-31T08:00:00.500Z")))
        .contains(true);
    assertThat(
            ComparisonOperator.EQUAL.evaluate(
                time, StringNode.valueOf("2027-01-31T09:00:00+01:00")))
        .contains(true);
  }
}
