package io.orderflow.cli.demo;

/**
 * The scripted outcome of a demo order. It is derived from the order number, so it needs no
 * storage.
 */
enum OrderScenario {
  SUCCESS(2),
  /** The stock service fails on the first attempt. */
  RETRIED(2),
  REVIEWED(2),
  REJECTED(1),
  /** The stock service never responds. */
  JOB_UNANSWERED(0),
  /** One supplier never completes its task. */
  TASK_UNCOMPLETED(1);

  /** How many of the order's two runs end: the checkout, and the retail run that it starts. */
  final int endingRunCount;

  OrderScenario(int endingRunCount) {
    this.endingRunCount = endingRunCount;
  }

  /** Returns the scenario for {@code orderNumber}. A non-numeric value gives {@code SUCCESS}. */
  static OrderScenario of(String orderNumber) {
    int remainder = orderNumber.matches("\\d{1,18}") ? (int) (Long.parseLong(orderNumber) % 70) : 0;
    return switch (remainder) {
      case 27 -> JOB_UNANSWERED;
      case 35 -> TASK_UNCOMPLETED;
      case 52 -> REJECTED;
      case 4, 18, 24, 41, 63 -> REVIEWED;
      case 9, 31, 57 -> RETRIED;
      default -> SUCCESS;
    };
  }

  boolean isStuck() {
    return this == JOB_UNANSWERED || this == TASK_UNCOMPLETED;
  }
}
