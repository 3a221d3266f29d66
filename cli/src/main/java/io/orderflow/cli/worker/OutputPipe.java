package io.orderflow.cli.worker;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

/**
 * A pipe for one output stream of a program. The JDK closes the pipes of a {@link Process} when
 * that process exits, which loses what its children write afterwards, such as the {@code tee} of
 * {@code exec > >(tee log)}. This pipe is read until every writer has closed it.
 */
final class OutputPipe implements AutoCloseable {
  private static final MethodHandle PIPE =
      linkFunction("pipe", FunctionDescriptor.of(JAVA_INT, ADDRESS));
  private static final MethodHandle CLOSE =
      linkFunction("close", FunctionDescriptor.ofVoid(JAVA_INT));
  private static final int BUFFER_BYTES = 8192;
  private static final Duration IDLE_SAMPLE_INTERVAL = Duration.ofMillis(50);
  private static final int MAX_IDLE_SAMPLE_COUNT = 10;

  /** Receives the bytes of one stream, on one thread. */
  interface Sink {
    void write(byte[] bytes, int length);

    void finish();
  }

  private final FileChannel readChannel;
  private final CountDownLatch finishedLatch = new CountDownLatch(1);
  private int writeDescriptor;
  private volatile boolean waitingForInput;

  OutputPipe() throws IOException {
    int[] descriptors = createPipe();
    writeDescriptor = descriptors[1];
    try {
      readChannel = new FileInputStream(toFile(descriptors[0])).getChannel();
    } catch (IOException e) {
      closeDescriptor(descriptors[1]);
      throw e;
    } finally {
      closeDescriptor(descriptors[0]);
    }
  }

  Redirect getRedirect() {
    return Redirect.to(toFile(writeDescriptor));
  }

  /** Starts copying to {@code sink}. The program must have been started. */
  void startReading(Executor executor, Sink sink) {
    closeWriteDescriptor();
    executor.execute(() -> copyTo(sink));
  }

  /**
   * Waits until the sink has the whole stream. If an untracked process holds the pipe open, this
   * closes it after half a second without input. The time that the sink blocks does not count.
   */
  void drain() throws IOException {
    int idleSampleCount = 0;
    while (!Uninterruptibles.awaitUninterruptibly(finishedLatch, IDLE_SAMPLE_INTERVAL)) {
      if (waitingForInput && ++idleSampleCount == MAX_IDLE_SAMPLE_COUNT) {
        readChannel.close();
      }
    }
  }

  @Override
  public void close() throws IOException {
    closeWriteDescriptor();
    readChannel.close();
  }

  private void copyTo(Sink sink) {
    ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
    try {
      while (readInto(buffer.clear())) {
        sink.write(buffer.array(), buffer.position());
      }
      sink.finish();
    } finally {
      finishedLatch.countDown();
    }
  }

  /** Returns false at the end of the stream, or if the pipe has been closed. */
  private boolean readInto(ByteBuffer buffer) {
    waitingForInput = true;
    try {
      return readChannel.read(buffer) >= 0;
    } catch (IOException _) {
      return false;
    } finally {
      waitingForInput = false;
    }
  }

  private void closeWriteDescriptor() {
    if (writeDescriptor >= 0) {
      closeDescriptor(writeDescriptor);
      writeDescriptor = -1;
    }
  }

  private static File toFile(int descriptor) {
    return new File("/dev/fd/" + descriptor);
  }

  private static int[] createPipe() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment descriptors = arena.allocate(JAVA_INT, 2);
      if ((int) PIPE.invokeExact(descriptors) == 0) {
        return descriptors.toArray(JAVA_INT);
      }
    } catch (Throwable e) {
      throw new IllegalStateException("Cannot call pipe(2).", e);
    }
    throw new IOException("Cannot create a pipe: too many open files");
  }

  private static void closeDescriptor(int descriptor) {
    try {
      CLOSE.invokeExact(descriptor);
    } catch (Throwable e) {
      throw new IllegalStateException("Cannot call close(2).", e);
    }
  }

  private static MethodHandle linkFunction(String name, FunctionDescriptor descriptor) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
  }
}
