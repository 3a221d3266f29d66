package io.orderflow.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.orderflow");

  private static final String[] CORE_PACKAGES = {
    "..common.message..",
    "..common.state..",
    "..engine.workflow..",
    "..engine.execution..",
    "..engine.frames..",
    "..engine.variables..",
    "..engine.lock..",
    "..engine.barrier..",
    "..engine.timer..",
    "..engine.messaging..",
    "..engine.state..",
    "..engine.partition..",
    "..engine.recovery..",
    "..latecomer.rule.."
  };

  @Test
  void coreDoesNotDependOnKafkaSpringOrJooq() {
    noClasses()
        .that()
        .resideInAnyPackage(CORE_PACKAGES)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.kafka..",
            "org.springframework..",
            "org.jooq..",
            "io.orderflow.platform..",
            "io.orderflow.common.kafka..")
        .check(CLASSES);
  }

  @Test
  void coreUsesNoClockOrRandomness() {
    noClasses()
        .that()
        .resideInAnyPackage(CORE_PACKAGES)
        .should()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(UUID.class, "randomUUID")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(Random.class)
        .check(CLASSES);
  }

  @Test
  void packagesHaveNoCycles() {
    // jOOQ's generated tables and keys refer to each other.
    slices()
        .matching("io.orderflow.(**)")
        .should()
        .beFreeOfCycles()
        .check(
            CLASSES.that(
                DescribedPredicate.not(JavaClass.Predicates.resideInAPackage("..report.jooq.."))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"engine", "latecomer", "report"})
  void onlyCliDependsOnServices(String service) {
    String servicePackages = "io.orderflow." + service + "..";
    noClasses()
        .that()
        .resideOutsideOfPackages(servicePackages, "io.orderflow.cli..", "io.orderflow.testkit..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(servicePackages)
        .check(CLASSES);
  }
}
