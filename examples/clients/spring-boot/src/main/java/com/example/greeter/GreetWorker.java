package com.example.greeter;

import io.orderflow.client.JobFailedException;
import io.orderflow.spring.JobWorker;
import java.time.Duration;
import org.springframework.stereotype.Component;

@Component
class GreetWorker {
  /** The order's variables that the job reads. {@code delaySeconds} is null if it is absent. */
  record Input(String name, Integer delaySeconds) {}

  /** The variables that the job adds to the order. */
  record Result(String greeting) {}

  /** Runs on a virtual thread for any time. Cancelling the order interrupts it. */
  @JobWorker("greet")
  Result greet(Input input) throws InterruptedException {
    if (input.name().isBlank()) {
      // Any other exception fails the attempt with the retryable code worker-error.
      throw JobFailedException.nonRetryable("blank-name", "name must not be blank.");
    }
    if (input.delaySeconds() != null) {
      Thread.sleep(Duration.ofSeconds(input.delaySeconds()));
    }
    return new Result("Hello, " + input.name());
  }
}
