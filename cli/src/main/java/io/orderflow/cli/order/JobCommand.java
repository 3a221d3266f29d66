package io.orderflow.cli.order;

import io.orderflow.common.message.OrderEvent;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code orderflow job}. */
@Command(
    name = "job",
    description = "Stops and unstops a job for all orders, and redelivers a queue.")
public final class JobCommand {
  @Command(name = "stop", description = "Makes orders wait in front of a job.")
  void stopJob(
      @Parameters(paramLabel = "JOB", description = "The job's name.") String job,
      @Mixin EventOptions eventOptions) {
    eventOptions.sendEvent(new OrderEvent.StopJob(job, null), "Stopped job " + job + ".");
  }

  @Command(name = "unstop", description = "Lets the orders in front of a stopped job go on.")
  void unstopJob(
      @Parameters(paramLabel = "JOB", description = "The job's name.") String job,
      @Mixin EventOptions eventOptions) {
    eventOptions.sendEvent(new OrderEvent.UnstopJob(job, null), "Unstopped job " + job + ".");
  }

  @Command(name = "redeliver", description = "Requests every open job of a queue again.")
  void redeliverQueue(
      @Parameters(paramLabel = "QUEUE", description = "The queue's name.") String queue,
      @Mixin EventOptions eventOptions) {
    eventOptions.sendEvent(
        new OrderEvent.RedeliverQueue(queue, null, null),
        "The open jobs of queue " + queue + " are requested again.");
  }
}
