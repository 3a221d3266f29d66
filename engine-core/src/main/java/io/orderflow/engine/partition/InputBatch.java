package io.orderflow.engine.partition;

import com.google.common.base.Throwables;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.InactiveFormatException;
import io.orderflow.engine.state.RecordSizeException;
import io.orderflow.engine.state.UnsupportedFormatException;
import io.orderflow.engine.timer.TimerService;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Applies inputs so that an exception discards the writes and outputs of one input only.
 *
 * <p>Inputs run optimistically. Their writes and outputs stay in memory until the batch commits, so
 * a value is encoded once for each batch and nothing is copied. If an input or the encoding throws,
 * the whole batch is rolled back and its inputs run again, each in a batch of its own. One that
 * throws then is rolled back, and its recovery runs instead.
 *
 * <p>Every change of state and every output must therefore be made inside {@link #submit}, and an
 * action must be safe to run twice. It need not be deterministic, as its first run left no trace.
 */
final class InputBatch {
  /** Bounds the work that a rollback repeats. */
  private static final int MAX_INPUTS = 512;

  /** Lets the producer send while later inputs are applied, and bounds the buffer's memory. */
  private static final long MAX_OUTPUT_BYTES = 1 << 20;

  /** Tells a recovery to defer its input, which cannot be stored until the upgrade has ended. */
  static final Failure INACTIVE_FORMAT =
      Failure.of(
          RejectionCode.WRONG_STATE.getWireName(),
          "This needs every engine instance to be upgraded.");

  private record Input(Supplier<String> description, Runnable action, Consumer<Failure> recovery) {}

  private final PartitionContext partitionContext;
  private final CachingStateStore store;
  private final TimerService timerService;
  private final OutputBuffer outputs;
  private final BufferedBuckets deduplicationBuckets;

  /**
   * The top-level inputs since the last commit. Running one again submits its nested ones again.
   */
  private final List<Input> uncommitted = new ArrayList<>();

  /** The inputs that the running action has submitted. */
  private final List<Input> nested = new ArrayList<>();

  private boolean running;

  InputBatch(
      PartitionContext partitionContext,
      CachingStateStore store,
      TimerService timerService,
      OutputBuffer outputs,
      BufferedBuckets deduplicationBuckets) {
    this.partitionContext = partitionContext;
    this.store = store;
    this.timerService = timerService;
    this.outputs = outputs;
    this.deduplicationBuckets = deduplicationBuckets;
  }

  /** Submits an action that is dropped if it throws. */
  void submit(Supplier<String> description, Runnable action) {
    submit(description, action, _ -> {});
  }

  /**
   * Runs {@code action} atomically: at once, or after the running action if that submits it.
   *
   * @param description names the input in the log, without the values of variables
   * @param recovery runs if {@code action} throws, and is dropped if it throws too. It can submit
   *     an action with a further recovery.
   */
  void submit(Supplier<String> description, Runnable action, Consumer<Failure> recovery) {
    var input = new Input(description, action, recovery);
    if (running) {
      nested.add(input);
      return;
    }
    uncommitted.add(input);
    try {
      runOptimistically(input);
    } catch (RuntimeException | StackOverflowError e) {
      replayInputs(e);
    }
    if (uncommitted.size() >= MAX_INPUTS || outputs.getSizeBytes() >= MAX_OUTPUT_BYTES) {
      commit();
    }
  }

  /** Adds an internal message to the outputs. One sent between inputs is an input of its own. */
  void addMessage(byte[] message, Runnable send) {
    if (running) {
      outputs.addOutput(message, "An internal message", send);
    } else {
      submit(() -> "a watermark message", () -> addMessage(message, send));
    }
  }

  /** Passes the batch's writes and outputs to the runtime. */
  void commit() {
    Runnable writeState;
    try {
      writeState = store.prepareSave();
    } catch (RuntimeException | StackOverflowError e) {
      replayInputs(e);
      return;
    }
    flush(writeState);
    uncommitted.clear();
  }

  private void runOptimistically(Input input) {
    runAction(input);
    if (!nested.isEmpty()) {
      Deque<Input> queue = new ArrayDeque<>();
      for (moveNestedTo(queue); !queue.isEmpty(); moveNestedTo(queue)) {
        runAction(queue.pop());
      }
    }
  }

  /** Rolls the batch back, then runs and commits its inputs one at a time. */
  private void replayInputs(Throwable cause) {
    rollback(cause);
    Deque<Input> queue = new ArrayDeque<>(uncommitted);
    uncommitted.clear();
    boolean reproduced = false;
    while (!queue.isEmpty()) {
      Input input = queue.pop();
      Runnable writeState;
      try {
        runAction(input);
        writeState = store.prepareSave();
      } catch (RuntimeException | StackOverflowError e) {
        rollback(e);
        reproduced = true;
        if (!(e instanceof InactiveFormatException)) {
          partitionContext.reportFault(input.description().get(), e);
        }
        queue.push(createRecovery(input, toFailure(e)));
        continue;
      }
      flush(writeState);
      moveNestedTo(queue);
    }
    if (!reproduced) {
      partitionContext.reportFault("a batch of inputs, which succeeded when it ran again", cause);
    }
  }

  private static Input createRecovery(Input input, Failure failure) {
    return new Input(
        () -> "the recovery of " + input.description().get(),
        () -> input.recovery().accept(failure),
        _ -> {});
  }

  private void runAction(Input input) {
    running = true;
    try {
      input.action().run();
    } finally {
      running = false;
    }
  }

  private void moveNestedTo(Deque<Input> queue) {
    while (!nested.isEmpty()) {
      queue.push(nested.removeLast());
    }
  }

  private void flush(Runnable writeState) {
    outputs.flush();
    writeState.run();
    deduplicationBuckets.flush();
    timerService.saveCursor();
  }

  /** Discards all that is uncommitted, or rethrows {@code cause} if no input is at fault. */
  private void rollback(Throwable cause) {
    if (cause instanceof UnsupportedFormatException
        || partitionContext.isInfrastructureFailure(cause)) {
      Throwables.throwIfUnchecked(cause);
    }
    nested.clear();
    outputs.clear();
    store.rollback();
    deduplicationBuckets.clear();
    timerService.rollback();
  }

  /** Names only the exception's class, since its message may contain the values of variables. */
  private static Failure toFailure(Throwable exception) {
    if (exception instanceof InactiveFormatException) {
      return INACTIVE_FORMAT;
    }
    if (exception instanceof RecordSizeException) {
      return Failure.of(
          RejectionCode.TOO_LARGE.getWireName(), String.valueOf(exception.getMessage()));
    }
    return Failure.of(
        RejectionCode.INTERNAL_ERROR.getWireName(),
        "The engine threw "
            + exception.getClass().getSimpleName()
            + ". Its log has the stack trace.");
  }
}
