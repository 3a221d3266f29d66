package io.orderflow.cli.dev;

import com.icegreen.greenmail.mail.MovingMessage;
import com.icegreen.greenmail.user.UserImpl;
import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import io.orderflow.embedded.Ports;
import jakarta.mail.MessagingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.concurrent.atomic.AtomicLong;

/** An SMTP server that writes each mail to an .eml file and relays nothing. */
final class MailCatcher implements AutoCloseable {
  private static final DateTimeFormatter TIMESTAMP_FORMAT =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

  private final Path directory;
  private final int port = Ports.findFreePort();
  private final GreenMail server;
  private final AtomicLong mailCount = new AtomicLong();

  MailCatcher(Path directory) throws IOException {
    this.directory = Files.createDirectories(directory);
    var setup = new ServerSetup(port, Ports.LOOPBACK, ServerSetup.PROTOCOL_SMTP);
    setup.setServerStartupTimeout(60_000);
    server = new GreenMail(setup);
    server.start();
    var discardingUser =
        new UserImpl("nobody@localhost", "nobody", "", server.getManagers().getImapHostManager()) {
          @Override
          public void deliver(MovingMessage mail) {
            // Discards the mail, which a mailbox would keep in memory.
          }
        };
    server
        .getUserManager()
        .setMessageDeliveryHandler((mail, recipient) -> {
          if (recipient.equals(mail.getToAddresses().iterator().next())) {
            writeMailFile(mail);
          }
          return discardingUser;
        });
  }

  int getPort() {
    return port;
  }

  @Override
  public void close() {
    server.stop();
  }

  private void writeMailFile(MovingMessage mail) throws MessagingException {
    String fileName =
        "%s-%04d".formatted(TIMESTAMP_FORMAT.format(Instant.now()), mailCount.incrementAndGet());
    Path tempFile = directory.resolve("." + fileName);
    try {
      try (var out = Files.newOutputStream(tempFile)) {
        mail.getMessage().writeTo(out);
      }
      Files.move(tempFile, directory.resolve(fileName + ".eml"));
    } catch (IOException e) {
      throw new MessagingException("Cannot write to " + directory, e);
    }
  }
}
