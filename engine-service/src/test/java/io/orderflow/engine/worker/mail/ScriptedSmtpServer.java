package io.orderflow.engine.worker.mail;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.icegreen.greenmail.util.DummySSLServerSocketFactory;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** An SMTP server on loopback whose replies a test can replace. */
final class ScriptedSmtpServer implements AutoCloseable {
  /** Resets the connection, if used as a reply or as its suffix. */
  static final String RESET = "<reset>";

  /** Closes the connection, if used as a reply. */
  static final String CLOSE = "<close>";

  /** Replies by command prefix. The end of the data is the command {@code "."}. */
  final Map<String, String> replies = new ConcurrentHashMap<>();

  /** One entry for each copy of a mail that reached the end of its data and was not rejected. */
  final List<String> deliveredAddresses = new CopyOnWriteArrayList<>();

  /** For each login, whether it came over TLS. */
  final List<Boolean> loginsEncrypted = new CopyOnWriteArrayList<>();

  volatile Duration finalReplyDelay = Duration.ZERO;

  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());

  ScriptedSmtpServer() throws IOException {
    Thread.ofVirtual().start(this::acceptConnections);
  }

  int getPort() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void acceptConnections() {
    while (!listener.isClosed()) {
      try (Socket socket = listener.accept()) {
        socket.setSoTimeout(30_000);
        writeReply(socket, "220 ready");
        serveCommands(socket);
      } catch (IOException | GeneralSecurityException | InterruptedException _) {
        // The client or the test has closed the socket.
      }
    }
  }

  private void serveCommands(Socket socket)
      throws IOException, GeneralSecurityException, InterruptedException {
    var reader = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
    List<String> recipients = new ArrayList<>();
    boolean inData = false;
    for (String line = reader.readLine(); line != null; line = reader.readLine()) {
      if (inData && !line.equals(".")) {
        continue;
      }
      String reply = findReply(line);
      inData = reply.startsWith("354");
      if (line.startsWith("RCPT") && reply.startsWith("2")) {
        recipients.add(line.substring(line.indexOf('<') + 1, line.indexOf('>')));
      } else if (line.startsWith("AUTH")) {
        loginsEncrypted.add(socket instanceof SSLSocket);
      } else if (line.equals(".") && !reply.matches("[45].*")) {
        deliveredAddresses.addAll(recipients);
        Thread.sleep(finalReplyDelay);
      }
      if (reply.equals(CLOSE)) {
        return;
      }
      if (!reply.equals(RESET)) {
        writeReply(socket, reply.replace(RESET, ""));
      }
      if (reply.endsWith(RESET)) {
        socket.setSoLinger(true, 0);
        return;
      }
      if (line.equals("STARTTLS")) {
        serveCommands(startTls(socket));
        return;
      }
    }
  }

  private String findReply(String command) {
    for (Map.Entry<String, String> reply : replies.entrySet()) {
      if (command.startsWith(reply.getKey())) {
        return reply.getValue();
      }
    }
    return switch (command.split(" ", 2)[0]) {
      case "EHLO" -> "250-test\r\n250-STARTTLS\r\n250 AUTH PLAIN";
      case "STARTTLS" -> "220 ready";
      case "AUTH" -> "235 authenticated";
      case "DATA" -> "354 continue";
      case "QUIT" -> "221 closing";
      default -> "250 ok";
    };
  }

  /** Uses GreenMail's self-signed certificate. */
  private static Socket startTls(Socket socket) throws IOException, GeneralSecurityException {
    char[] password = "changeit".toCharArray();
    KeyStore keyStore = KeyStore.getInstance("PKCS12");
    try (var stream = DummySSLServerSocketFactory.class.getResourceAsStream("/greenmail.p12")) {
      keyStore.load(stream, password);
    }
    var keyManagers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keyManagers.init(keyStore, password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keyManagers.getKeyManagers(), null, null);
    return context.getSocketFactory().createSocket(socket, null, true);
  }

  private static void writeReply(Socket socket, String reply) throws IOException {
    socket.getOutputStream().write((reply + "\r\n").getBytes(US_ASCII));
  }
}
