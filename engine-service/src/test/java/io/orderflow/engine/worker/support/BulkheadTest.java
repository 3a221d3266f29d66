package io.orderflow.engine.worker.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class BulkheadTest {
  @Test
  void unresponsiveServerBlocksAtMostMaxPermitsThreads() throws Exception {
    var bulkhead = new Bulkhead("The server", "down", 1);
    var permitAcquired = new CountDownLatch(1);
    var response = new CompletableFuture<String>();
    var firstCall =
        CompletableFuture.supplyAsync(() ->
            bulkhead.execute(() -> {
              permitAcquired.countDown();
              return response.join();
            }));
    permitAcquired.await();

    assertThatThrownBy(() -> bulkhead.execute(() -> "second"))
        .hasMessage("The server is down or busy.");

    response.complete("first");
    assertThat(firstCall.get()).isEqualTo("first");
    assertThat(bulkhead.<String>execute(() -> "third")).isEqualTo("third");
  }
}
