package io.orderflow.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.system.support.Installation;
import io.orderflow.system.support.TestProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  @TempDir Path workDirectory;

  @Test
  void demoRunsFromPackageAndDeletesStaleOrdersOnRestart() throws Exception {
    assertThat(runDemo(20))
        .containsPattern("demo-1007 +shop/checkout .*reserve-stock")
        .containsPattern("shop/retail.*Send the goods \\(task on-holiday\\)")
        .containsPattern("demo-sales-1020 +closing/sales .*sync close-batch")
        .containsPattern("shop/checkout +declare-customs +19 ");

    assertThat(runDemo(1))
        .doesNotContain("demo-1007", "on-holiday", "demo-sales-1020")
        .containsPattern("shop/checkout +declare-customs +20 ");
  }

  private String runDemo(int orderCount) throws IOException, InterruptedException {
    List<String> command =
        Installation.buildCommand(
            "demo", "--orders=" + orderCount, "--kafka-port=0", "--pg-port=0", "--http-port=0");
    return new TestProcess(workDirectory, Map.of(), command).awaitExit().assertSuccess();
  }
}
