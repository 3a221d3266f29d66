package io.orderflow.report.ingest;

import io.orderflow.common.message.TransitionType;

/** What a transition does to the rows of a run, of its steps and of its tasks. */
enum TransitionEffect {
  SCHEDULE_RUN,
  START_RUN,
  SUSPEND_RUN,
  RESUME_RUN,
  TERMINATE_RUN,
  END_RUN,
  CHANGE_STEP,
  ACTIVATE_STEP,
  CHANGE_CLAIMANT,
  NONE;

  static TransitionEffect of(TransitionType type) {
    return switch (type) {
      case ORDER_SCHEDULED -> SCHEDULE_RUN;
      case ORDER_STARTED -> START_RUN;
      case ORDER_SUSPENDED -> SUSPEND_RUN;
      case ORDER_RESUMED -> RESUME_RUN;
      case ORDER_TERMINATING -> TERMINATE_RUN;
      case ORDER_COMPLETED, ORDER_FAILED, ORDER_CANCELLED, ORDER_DELETED -> END_RUN;
      case STEP_WAITING, STEP_STARTED, STEP_COMPLETED, STEP_FAILED, STEP_CANCELLED, STEP_SKIPPED ->
          CHANGE_STEP;
      case STEP_ACTIVATED -> ACTIVATE_STEP;
      case TASK_CLAIMED, TASK_RELEASED -> CHANGE_CLAIMANT;
      case ORDER_SIGNALLED, JOB_STOPPED, JOB_UNSTOPPED, QUEUE_REDELIVERED, GAPS_ACCEPTED -> NONE;
    };
  }
}
