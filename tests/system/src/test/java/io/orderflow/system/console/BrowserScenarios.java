package io.orderflow.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.message.Json;
import io.orderflow.testsupport.TopicReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** Tests the console's main user flows in a browser. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BrowserScenarios {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  private final TestHttpClient admin;
  private final KafkaClientConfig kafkaConfig;
  private Browser browser;

  BrowserScenarios(String url, KafkaClientConfig kafkaConfig) {
    this.kafkaConfig = kafkaConfig;
    admin = new TestHttpClient(url, "admin");
  }

  @BeforeAll
  void startChromium() {
    browser = new Browser(admin.baseUrl()).setViewportWidth(1280);
  }

  @AfterAll
  void stopChromium() {
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void assertNoBrowserErrors() {
    assertThat(browser.drainErrors()).isEmpty();
  }

  @Test
  void operatorFindsGateHolderAndReleasesGate() {
    admin.addOrder("de-1", "shop/customs", Map.of("country", "DE"));
    admin.addOrder("fr-1", "shop/customs", Map.of("country", "FR"));

    browser
        .logIn("admin")
        .assertElementContains("#attention", "at the gate customs")
        .clickElement("Show the gates");
    browser
        .assertElementContains("#gates", "1 inside", "1 waiting", "DE")
        .clickElement("shop/customs");
    browser
        .assertElementContains("[data-step=customs] .pill.waiting", "1")
        .assertElementContains("[data-step=cleared] .pill.running", "1");
    browser
        .clickElement("Gates")
        .clickElement("fr-1")
        .assertElementContains("#now", "waits at the gate with the key FR", "de-1");
    browser.withVisibleElement(By.cssSelector("#timeline rect.waiting"), _ -> {});

    browser
        .clickElement("de-1")
        .assertElementContains("h1", "de-1")
        .clickElement("Suspend")
        .assertPageContains("Suspended the order.");
    browser.clickElement("Resume").assertPageContains("Resumed the order.");
    browser
        .clickElement("Cancel de-1")
        .typeText("reason", "wrong address")
        .clickElement("Cancel the order");
    browser.assertElementContains(
        "#summary", "cancelled", "wrong address (by admin in the console)");
    browser.openPage("/order?id=fr-1").assertElementContains("#now", "cleared needs a signal");
  }

  @Test
  void supplierCorrectsInputAndCompletesTask() {
    var items = List.of(Map.of("article", MARKUP, "count", 3));
    admin.addOrder("for-north", "shop/fulfil", Map.of("supplier", "north", "items", items));
    admin.addOrder("for-south", "shop/fulfil", Map.of("supplier", "south", "items", items));

    browser.logIn("north").assertPageContains("Your tasks", "Ship for-north");
    assertThat(browser.driver.getPageSource()).doesNotContain("for-south", "Latecomers");
    browser.clickElement("Ship for-north").assertPageContains(MARKUP);
    browser.typeText("field0", "1,5").typeText("field1", "Yes").typeText("field2", "fragile");
    browser.clickElement("Complete the task").assertPageContains("A comma could mean");
    browser.withVisibleElement(By.name("field0"), WebElement::clear).typeText("field0", "1.50");
    browser.clickElement("Complete the task").assertPageContains("Completed 'Ship for-north'.");

    admin.awaitJsonValue("/api/orders/for-north", "/run/endTime");
    assertThat(admin.get("/api/orders/for-north").body())
        .contains("\"weight\":1.50", "\"insured\":true", "\"note\":\"fragile\"");
  }

  @Test
  void stoppedJobBlocksOrdersUntilUnstopped() {
    browser
        .logIn("admin")
        .clickElement("Stopped jobs")
        .typeText("job", "print")
        .clickElement("Stop the job");
    browser.assertPageContains("Stopped the job 'print'.");
    // Each partition receives the stop separately, so an early order may still pass.
    var orderCount = new AtomicInteger();
    await()
        .atMost(TestHttpClient.TIMEOUT)
        .until(() -> {
          admin.addOrder("held-" + orderCount.incrementAndGet(), "shop/print", Map.of());
          return admin.get("/api/stopped-jobs").parseJson().at("/items/0/waiting/count").asInt(0)
              > 0;
        });

    browser
        .clickElement("Overview")
        .assertElementContains("#attention", "in front of the stopped job print");
    browser
        .clickElement("Unstop print")
        .assertPageContains("Unstopped the job 'print'.", "No job is stopped");
    browser
        .openPage("/order?id=held-" + orderCount.get())
        .assertElementContains("#now", "needs a worker's answer");
  }

  @Test
  void latecomerIsDeletedFromList() {
    admin.addOrder("on-time", "shop/slow", Map.of());
    admin.sendEvent("order.signal", "on-time", "name", "go");
    admin.addOrder("overdue", "shop/slow", Map.of());

    browser
        .logIn("admin")
        .clickElement("Latecomers")
        .assertElementContains("#late", "overdue", "needs a signal");
    browser
        .clickElement("Delete overdue")
        .clickElement("Delete the order")
        .assertPageContains("Deleted the order 'overdue'.");

    assertThat(admin.awaitJsonValue("/api/orders/overdue", "/run/reason").asString())
        .isEqualTo("by admin in the console");
  }

  @Test
  void operatorReadsAttemptLogAndForcesTerminatingOrderToEnd() {
    admin.addOrder("in-flight", "shop/pack", Map.of());
    var jobIds = new ArrayList<String>();
    TopicReader.readAllRecords(
        kafkaConfig,
        kafkaConfig.topics().getJobsTopic("pack"),
        record -> jobIds.add(Json.MAPPER.readTree(record.value()).get("jobId").asString()));
    admin.sendEvent(
        "job.fail",
        "in-flight",
        "jobId",
        jobIds.getFirst(),
        "message",
        "No box.",
        "worker",
        "packer-1",
        "log",
        MARKUP);

    browser
        .logIn("admin")
        .openPage("/order?id=in-flight")
        .assertElementContains("#timeline", "Attempt 2", "packer-1", "No box.");
    browser
        .withVisibleElement(By.cssSelector(".attempt summary"), WebElement::click)
        .assertElementContains(".attempt pre", MARKUP);
    browser
        .clickElement("Cancel in-flight")
        .clickElement("Cancel the order")
        .assertPageContains("The order is terminating.");
    browser
        .clickElement("Force-cancel in-flight")
        .clickElement("Force-cancel the order")
        .assertElementContains("#summary", "cancelled");
  }

  @Test
  void longTimelineIsPaginated() {
    admin.addOrder(
        "long & wide", "shop/wide", Map.of("items", IntStream.range(0, 150).boxed().toList()));
    admin.awaitJsonValue("/api/order?id=long+%26+wide", "/run/endTime");

    browser
        .logIn("auditor")
        .openPage("/orders?id=long")
        .clickElement("long & wide")
        .assertElementContains("#timeline", "item 99");
    browser.clickElement("Next page").assertElementContains("#timeline", "item 149");
    assertThat(browser.driver.getPageSource()).doesNotContain("item 99", "Next page");
    browser.clickElement("First page").assertElementContains("#timeline", "item 99");
  }

  @Test
  void refreshShowsNewRowsAndPreservesInput() {
    browser.logIn("auditor").openPage("/orders?id=fresh").assertPageContains("No order matches");
    new Actions(browser.driver).sendKeys("/").sendKeys("fresh-").perform();

    admin.addOrder("fresh-1", "night/sales", Map.of("session", "browser"));
    browser.assertElementContains("#orders", "fresh-1");

    new Actions(browser.driver).sendKeys("1").sendKeys(Keys.ENTER).perform();
    await()
        .atMost(TestHttpClient.TIMEOUT)
        .until(() -> browser.driver.getCurrentUrl().endsWith("id=fresh-1"));
    browser.clickElement("fresh-1").assertElementContains("#now", "night/stock", "1 of 1 missing");
  }

  @Test
  void everyPageFitsMobileWidthAndEscapesMarkup() {
    String id = MARKUP + "-" + "x".repeat(200);
    admin.addOrder(id, "shop/quote", Map.of("note", MARKUP));
    admin.sendEvent("order.resume", id);
    String taskId =
        admin
            .awaitJsonValue(
                "/api/tasks?order=" + TestHttpClient.encodeParameter(id), "/items/0/taskId")
            .asString();
    browser.logIn("admin").setViewportWidth(375);

    for (String path :
        List.of(
            "/",
            "/orders",
            "/order?id=" + TestHttpClient.encodeParameter(id),
            "/steps",
            "/workflows",
            "/workflow?name=shop/customs",
            "/tasks",
            "/task?id=" + taskId,
            "/latecomers",
            "/gates",
            "/sync",
            "/jobs",
            "/plan",
            "/rejections")) {
      browser.openPage(path);
      assertThat(browser.driver.findElements(By.cssSelector("main img"))).as(path).isEmpty();
      assertThat(browser.driver.executeScript("return document.compatMode"))
          .isEqualTo("CSS1Compat");
      assertThat(browser.driver.getTitle())
          .as(path)
          .endsWith("Orderflow")
          .doesNotContain("Error", "Not Found");
      assertThat(
              browser.driver.executeScript(
                  "return document.documentElement.scrollWidth <= innerWidth"))
          .as(path)
          .isEqualTo(true);
    }
    browser.setViewportWidth(1280);
  }
}
