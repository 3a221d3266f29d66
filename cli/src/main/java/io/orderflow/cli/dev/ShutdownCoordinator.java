package io.orderflow.cli.dev;

import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** Stops the components once, on JVM shutdown or when the stack is closed. */
final class ShutdownCoordinator implements AutoCloseable {
  final ComponentLifecycle components = new ComponentLifecycle();

  private final CountDownLatch shutdownLatch = new CountDownLatch(1);
  private volatile boolean shuttingDown;

  ShutdownCoordinator(Consumer<String> messageSink) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              if (!shuttingDown) {
                messageSink.accept("Stopping...");
              }
              close();
            }));
  }

  boolean isShuttingDown() {
    return shuttingDown;
  }

  void awaitShutdown() throws InterruptedException {
    shutdownLatch.await();
  }

  @Override
  public void close() {
    shuttingDown = true;
    components.close();
    shutdownLatch.countDown();
  }
}
