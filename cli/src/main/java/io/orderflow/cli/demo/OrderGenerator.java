package io.orderflow.cli.demo;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.node.ObjectNode;

/**
 * Generates orders: inserts their rows into the shop's tables, then sends the {@code order.add}
 * event.
 */
final class OrderGenerator {
  static final String ID_PREFIX = "demo-";

  private static final int ORDERS_PER_BATCH = 10;
  private static final int BATCHES_PER_SKIPPED_STOCK_COUNT = 9;

  private record Article(String supplier, String name, int priceCents) {}

  private record Customer(int id, String country) {}

  private static final List<Article> ARTICLES =
      List.of(
          new Article("tea-garden", "Green tea", 890),
          new Article("tea-garden", "Black tea", 750),
          new Article("pottery", "Teapot", 3450),
          new Article("pottery", "Cup", 620),
          new Article("apiary", "Honey", 1199));
  private static final Article UNSHIPPED_ARTICLE =
      new Article(TaskSimulator.ABSENT_SUPPLIER, "Tea towel", 450);

  private final JdbcClient database;
  private final Consumer<OrderEvent> eventSink;
  private final List<Customer> customers;
  private final Random random = new Random();
  private long orderCount;
  private long expectedEndedRuns;
  private long expectedStuckRuns;

  OrderGenerator(JdbcClient database, Consumer<OrderEvent> eventSink) {
    this.database = database;
    this.eventSink = eventSink;
    this.customers =
        database
            .sql("select id, country from shop.customers")
            .query((row, _) -> new Customer(row.getInt("id"), row.getString("country")))
            .list();
  }

  void generateOrder() {
    long sequenceValue =
        database.sql("select nextval('shop.order_numbers')").query(Long.class).single();
    String orderNumber = String.valueOf(sequenceValue);
    OrderScenario scenario = OrderScenario.of(orderNumber);
    Customer customer = customers.get(random.nextInt(customers.size()));
    insertOrderRows(orderNumber, customer, pickArticles(scenario));

    ObjectNode variables = Json.createObject();
    variables.putObject("order").put("number", orderNumber);
    variables.putObject("customer").put("id", customer.id());
    variables.put("country", customer.country());
    variables.put("process", random.nextBoolean() ? "shop/retail" : "shop/retail-wftk");
    eventSink.accept(OrderEvent.Add.of(ID_PREFIX + orderNumber, "shop/checkout", variables));
    expectedEndedRuns += scenario.endingRunCount;
    expectedStuckRuns += scenario.isStuck() ? 1 : 0;
    if (++orderCount % ORDERS_PER_BATCH == 0) {
      closeBatch(orderNumber, orderCount / ORDERS_PER_BATCH % BATCHES_PER_SKIPPED_STOCK_COUNT == 2);
    }
  }

  long getOrderCount() {
    return orderCount;
  }

  long getExpectedEndedRuns() {
    return expectedEndedRuns;
  }

  long getExpectedStuckRuns() {
    return expectedStuckRuns;
  }

  private void closeBatch(String batchId, boolean skipStockCount) {
    ObjectNode variables = Json.createObject().put("batch", batchId);
    eventSink.accept(OrderEvent.Add.of(ID_PREFIX + "sales-" + batchId, "closing/sales", variables));
    if (skipStockCount) {
      expectedStuckRuns++;
    } else {
      eventSink.accept(
          OrderEvent.Add.of(ID_PREFIX + "stock-" + batchId, "closing/stock", variables));
      expectedEndedRuns += 2;
    }
  }

  private List<Article> pickArticles(OrderScenario scenario) {
    List<Article> shuffledArticles = new ArrayList<>(ARTICLES);
    Collections.shuffle(shuffledArticles, random);
    if (scenario == OrderScenario.TASK_UNCOMPLETED) {
      shuffledArticles.add(0, UNSHIPPED_ARTICLE);
    }
    return shuffledArticles.subList(0, 1 + random.nextInt(3));
  }

  private void insertOrderRows(String orderNumber, Customer customer, List<Article> articles) {
    BigDecimal total = BigDecimal.valueOf(articles.stream().mapToInt(Article::priceCents).sum(), 2);
    database
        .sql("insert into shop.orders values (?, ?, ?, ?)")
        .params(orderNumber, customer.id(), total, random.nextBoolean())
        .update();
    for (Article article : articles) {
      database
          .sql("insert into shop.order_lines values (?, ?, ?, 1)")
          .params(orderNumber, article.supplier(), article.name())
          .update();
    }
  }
}
