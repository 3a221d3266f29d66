package io.orderflow.cli.dev;

import io.orderflow.cli.terminal.CommandException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks the started components in stages. The components of a stage start and stop in parallel.
 */
final class ComponentLifecycle implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ComponentLifecycle.class);

  private final Deque<Queue<AutoCloseable>> stages = new ArrayDeque<>();
  private boolean closed;

  /** Registers an already started {@code component} as its own stage. */
  synchronized <T extends AutoCloseable> T addComponent(T component) {
    startStage(List.of(() -> component));
    return component;
  }

  /**
   * Starts a stage. Waits for all {@code starters}, so that the started components are stopped even
   * if another one fails.
   */
  synchronized <T extends AutoCloseable> List<T> startStage(List<Supplier<T>> starters) {
    if (closed) {
      throw new CommandException("Stopped.");
    }
    Queue<AutoCloseable> stage = new ConcurrentLinkedQueue<>();
    stages.push(stage);
    return runInParallel(
        starters,
        starter -> {
          T component = starter.get();
          stage.add(component);
          return component;
        });
  }

  /** Stops the stages in reverse order. */
  @Override
  public synchronized void close() {
    closed = true;
    while (!stages.isEmpty()) {
      runInParallel(stages.pop(), ComponentLifecycle::stopComponent);
    }
  }

  private static AutoCloseable stopComponent(AutoCloseable component) {
    try {
      component.close();
    } catch (Exception e) {
      LOG.warn("Cannot stop {}", component, e);
    }
    return component;
  }

  private static <A, R> List<R> runInParallel(Collection<A> inputs, Function<A, R> action) {
    List<CompletableFuture<R>> futures =
        inputs.stream()
            .map(input ->
                CompletableFuture.supplyAsync(
                    () -> action.apply(input), task -> new Thread(task, "dev").start()))
            .toList();
    try {
      CompletableFuture.allOf(futures.toArray(CompletableFuture[]::new)).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
    return futures.stream().map(CompletableFuture::join).toList();
  }
}
