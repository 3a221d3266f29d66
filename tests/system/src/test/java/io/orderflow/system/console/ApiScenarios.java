package io.orderflow.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Tests event results, lists and access rules through the HTTP API. */
abstract class ApiScenarios {
  private final TestHttpClient admin;
  private final TestHttpClient auditor;
  private final TestHttpClient northSupplier;
  private final TestHttpClient southSupplier;

  ApiScenarios(String url) {
    admin = new TestHttpClient(url, "admin");
    auditor = new TestHttpClient(url, "auditor");
    northSupplier = new TestHttpClient(url, "north");
    southSupplier = new TestHttpClient(url, "south");
  }

  @Test
  void httpStatusReflectsEngineResult() {
    admin.addOrder("v1", "shop/print", Map.of());

    assertThat(admin.sendEvent("order.add", "v1", "workflow", "shop/print").formatOutcome())
        .isEqualTo("409 duplicate-order");
    assertThat(admin.sendEvent("order.add", "v1", "workflow", "shop/slow").formatOutcome())
        .isEqualTo("409 order-id-in-use");
    assertThat(admin.sendEvent("order.add", "v2", "workflow", "shop/none").formatOutcome())
        .isEqualTo("422 unknown-workflow");
    assertThat(admin.sendEvent("order.resume", "v1").formatOutcome()).isEqualTo("409 wrong-state");
    assertThat(admin.sendEvent("order.cancel", "v3").formatOutcome())
        .isEqualTo("404 unknown-order");
    JsonNode response = admin.sendEvent("order.cancel", "v1", "eventId", "mine").parseJson();
    assertThat(response.at("/transition/type").asString()).isEqualTo("order.cancelled");
    assertThat(response.at("/eventId").asString()).isEqualTo("mine");

    await()
        .atMost(TestHttpClient.TIMEOUT)
        .until(() -> auditor.get("/api/rejections").body().contains("order-id-in-use"));
  }

  @Test
  void orderPreservesSpecialCharactersInIdAndNumberPrecision() {
    String id = "a/b c+d%;?#&😀";
    admin.addOrder(
        id, "shop/print", Map.of("price", new BigDecimal("19.90"), "big", 9007199254740993L));

    TestHttpClient.Response response =
        auditor.get("/api/order?id=" + TestHttpClient.encodeParameter(id));
    assertThat(response.parseJson().at("/run/orderId").asString()).isEqualTo(id);
    assertThat(response.parseJson().at("/openSteps/0/job").asString()).isEqualTo("print");
    assertThat(response.body()).contains("19.90", "9007199254740993");
  }

  @Test
  void listsAndStepsPaginateWithoutGapsOrDuplicates() {
    List<String> ids = List.of("page_1", "page_2", "page_3", "page_4", "page_5");
    ids.forEach(id -> admin.addOrder(id, "shop/quote", Map.of()));
    admin.addOrder("pageX", "shop/wide", Map.of("items", IntStream.range(0, 250).boxed().toList()));
    admin.awaitJsonValue("/api/orders/pageX", "/run/endTime");

    assertThat(fetchAllValues("/api/orders?id=page_&limit=2", "", "orderId")).isEqualTo(ids);
    assertThat(
            fetchAllValues("/api/orders?workflow=shop/quote&state=running&limit=2", "", "orderId"))
        .containsOnlyOnceElementsOf(ids);
    assertThat(fetchAllValues("/api/tasks?role=supplier&limit=2", "", "orderId"))
        .containsSubsequence(ids)
        .doesNotHaveDuplicates();
    assertThat(fetchAllValues("/api/orders/pageX?limit=100", "/steps", "stepNo"))
        .hasSize(250)
        .doesNotHaveDuplicates();
  }

  @Test
  void supplierSeesAndCompletesOnlyOwnTask() {
    admin.addOrder(
        "f1", "shop/fulfil", Map.of("supplier", "north", "items", List.of(), "margin", 40));
    String taskId =
        northSupplier.awaitJsonValue("/api/tasks?order=f1", "/items/0/taskId").asString();
    var taskResult = Map.of("parcel.weight", 2);

    assertThat(southSupplier.get("/api/tasks?agent=north").parseJson().get("items")).isEmpty();
    assertThat(southSupplier.get("/api/task?id=" + taskId).status()).isEqualTo(404);
    assertThat(southSupplier.get("/task?id=" + taskId).status()).isEqualTo(404);
    assertThat(
            southSupplier
                .sendEvent("task.complete", "f1", "taskId", taskId, "variables", taskResult)
                .formatOutcome())
        .isEqualTo("403 not-allowed");
    for (TestHttpClient otherClient : List.of(southSupplier, auditor, admin)) {
      assertThat(
              otherClient
                  .sendEvent("task.complete", "f1", "taskId", taskId, "user", "north")
                  .formatOutcome())
          .isEqualTo("403 not-allowed");
    }
    assertThat(
            northSupplier
                .sendEvent(
                    "task.complete", "f1", "taskId", taskId, "variables", Map.of("margin", 0))
                .formatOutcome())
        .isEqualTo("422 invalid-variables");

    TestHttpClient.Response response =
        northSupplier.sendEvent("task.complete", "f1", "taskId", taskId, "variables", taskResult);
    assertThat(response.formatOutcome()).isEqualTo("200 applied");
    assertThat(response.parseJson().has("transition")).isFalse();
    admin.awaitJsonValue("/api/orders/f1", "/variables/parcel/weight");
  }

  @Test
  void roleTaskIsVisibleToAllMembersUntilClaimed() {
    admin.addOrder("q1", "shop/quote", Map.of());
    String taskId =
        southSupplier.awaitJsonValue("/api/tasks?order=q1", "/items/0/taskId").asString();

    assertThat(auditor.sendEvent("task.claim", "q1", "taskId", taskId).formatOutcome())
        .isEqualTo("403 not-allowed");
    assertThat(northSupplier.sendEvent("task.claim", "q1", "taskId", taskId).formatOutcome())
        .isEqualTo("200 applied");
    assertThat(northSupplier.awaitJsonValue("/api/task?id=" + taskId, "/claimedBy").asString())
        .isEqualTo("north");
    assertThat(southSupplier.get("/api/tasks?order=q1").parseJson().get("items")).isEmpty();
    assertThat(northSupplier.sendEvent("task.release", "q1", "taskId", taskId).formatOutcome())
        .isEqualTo("200 applied");
    southSupplier.awaitJsonValue("/api/tasks?order=q1", "/items/0");
  }

  @Test
  void readsRequireViewerAndWritesRequireOperator() {
    admin.addOrder("r1", "shop/print", Map.of());
    List<String> readPaths =
        List.of(
            "/api/orders",
            "/api/orders/r1",
            "/api/order?id=r1",
            "/api/gates",
            "/api/sync-points",
            "/api/stopped-jobs",
            "/api/rejections",
            "/api/workflows",
            "/api/workflow?name=shop/print",
            "/api/latecomers",
            "/api/reports/plan",
            "/api/reports/running",
            "/api/reports/suspended",
            "/api/reports/durations?workflow=shop/print",
            "/orders",
            "/order?id=r1",
            "/steps",
            "/plan",
            "/workflows",
            "/rejections");
    for (String path : readPaths) {
      assertThat(auditor.get(path).status()).as(path).isEqualTo(200);
      assertThat(northSupplier.get(path).status()).as(path).isEqualTo(403);
      assertThat(
              new TestHttpClient(admin.baseUrl(), "stranger" + readPaths.indexOf(path))
                  .get(path)
                  .status())
          .as(path)
          .isEqualTo(401);
    }
    for (TestHttpClient client : List.of(auditor, northSupplier)) {
      assertThat(client.sendEvent("order.cancel", "r1").formatOutcome())
          .isEqualTo("403 not-allowed");
      assertThat(client.sendEvent("job.complete", "r1", "jobId", "j").formatOutcome())
          .isEqualTo("403 not-allowed");
      assertThat(client.post("/jobs/stop?job=print", "").status()).isEqualTo(403);
      assertThat(client.post("/api/latecomers/check", "{}").status()).isEqualTo(403);
    }
    assertThat(auditor.get("/order?id=r1").body()).doesNotContain("Suspend", "Delete");
  }

  @Test
  void syncPointCountsSuspendedWaiterAsMissing() {
    admin.addOrder("s1", "night/sales", Map.of("session", "api"));
    admin.sendEvent("order.suspend", "s1");

    await()
        .atMost(TestHttpClient.TIMEOUT)
        .untilAsserted(() ->
            assertThat(auditor.get("/api/sync-points").body())
                .contains(
                    """
                    {"name":"closing","session":"api","parties":[\
                    {"workflow":"night/sales","needs":1,"waiting":{"count":1,"exact":true,"orderIds":["s1"]},"suspended":1,"missing":1},\
                    {"workflow":"night/stock","needs":1,"waiting":{"count":0,"exact":true,"orderIds":[]},"suspended":0,"missing":1}]}\
                    """));
  }

  @Test
  void adHocCheckReachesLatecomerService() {
    assertThat(
            admin
                .post("/api/latecomers/check", "{\"percent\":50}")
                .parseJson()
                .get("rule")
                .asString())
        .contains("50");

    TestHttpClient.Response errorResponse =
        admin.post("/api/latecomers/check", "{\"action\":\"delete\"}");
    assertThat(errorResponse.status()).isEqualTo(400);
    assertThat(errorResponse.parseJson().get("detail").asString()).contains("folders");
  }

  private List<String> fetchAllValues(String path, String pointer, String field) {
    var values = new ArrayList<String>();
    String after = "";
    do {
      JsonNode page = auditor.get(path + "&after=" + after).parseJson().at(pointer);
      page.get("items").forEach(item -> values.add(item.get(field).asString()));
      after = page.path("next").stringValue(null);
    } while (after != null);
    return values;
  }
}
