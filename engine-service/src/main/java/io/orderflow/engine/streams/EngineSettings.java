package io.orderflow.engine.streams;

import io.orderflow.engine.partition.PartitionConfig;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.platform.settings.StartupException;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/** The settings under {@code orderflow.engine} that control event processing. */
@ConfigurationProperties("orderflow.engine")
record EngineSettings(
    @DefaultValue("24h") Duration duplicateWindow, @DefaultValue LimitSettings limits) {

  EngineSettings {
    validateRange(
        "duplicate-window",
        duplicateWindow.toSeconds(),
        Duration.ofDays(31).toSeconds(),
        " seconds");
  }

  /** The upper bounds keep every output within the size and depth that its readers accept. */
  record LimitSettings(
      @DefaultValue("512KB") DataSize variables,
      @DefaultValue("64") int jsonDepth,
      @DefaultValue("256") int idLength,
      @DefaultValue("50000") int foreachItems,
      @DefaultValue("32") int callDepth,
      @DefaultValue("10000") int recursionOrders) {

    LimitSettings {
      validateRange("limits.variables", variables.toKilobytes(), 2048, " KB");
      validateRange("limits.json-depth", jsonDepth, 256, "");
      validateRange("limits.id-length", idLength, 512, "");
      validateRange("limits.foreach-items", foreachItems, 200_000, "");
      validateRange("limits.call-depth", callDepth, 1000, "");
      validateRange("limits.recursion-orders", recursionOrders, 10_000_000, "");
    }
  }

  PartitionConfig toPartitionConfig(OrderflowSettings.PlanDay planDay) {
    return new PartitionConfig(
        new OrderLimits(
            (int) limits.variables().toBytes(),
            limits.jsonDepth(),
            limits.foreachItems(),
            limits.callDepth(),
            limits.recursionOrders()),
        limits.idLength(),
        duplicateWindow,
        planDay::getPlanDay);
  }

  private static void validateRange(String name, long value, long max, String unit) {
    if (value < 1 || value > max) {
      throw new StartupException(
          "orderflow.engine."
              + name
              + " is "
              + value
              + unit
              + ", but must be from 1 to "
              + max
              + unit
              + ".");
    }
  }
}
