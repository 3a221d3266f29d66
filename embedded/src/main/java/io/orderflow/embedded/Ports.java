package io.orderflow.embedded;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Allocates ports on the loopback address. */
public final class Ports {
  public static final String LOOPBACK = "127.0.0.1";

  // Below the ephemeral port range. Otherwise an outgoing connection could take a port between its
  // allocation and its use, or while its server restarts.
  private static final int FIRST_PORT = 10_000;
  private static final int PORT_COUNT = 10_000;
  private static final AtomicInteger NEXT_OFFSET =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(PORT_COUNT));

  private Ports() {}

  /** Returns a port that is currently free and that recent calls have not returned. */
  public static int findFreePort() {
    for (int attempt = 0; attempt < PORT_COUNT; attempt++) {
      int port = FIRST_PORT + NEXT_OFFSET.getAndIncrement() % PORT_COUNT;
      if (isFree(port)) {
        return port;
      }
    }
    throw new IllegalStateException("No port is free on " + LOOPBACK + ".");
  }

  public static boolean isFree(int port) {
    try (var socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
