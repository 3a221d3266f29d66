package io.orderflow.engine.worker.mail;

import io.orderflow.client.JobFailedException;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.angus.mail.smtp.SMTPTransport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.mail.javamail.JavaMailSenderImpl;

/**
 * Sends one mail on one connection. It records the server's replies, because Jakarta Mail's
 * exceptions do not indicate whether the mail was accepted before the failure.
 */
final class SmtpDelivery extends SMTPTransport {
  private static final Logger LOG = LoggerFactory.getLogger(SmtpDelivery.class);
  private static final String RECIPIENT_COMMAND = "RCPT TO:";

  /** A reply to {@code RCPT TO} that does not accept the address. */
  record Rejection(String address, int code, String reply) {}

  private final JavaMailSenderImpl sender;
  private final List<Rejection> rejections = new ArrayList<>();
  private String lastCommand = "";
  private boolean dataSent;

  /** The code of the reply to the last command or data; not positive if none has arrived. */
  private int replyCode;

  SmtpDelivery(JavaMailSenderImpl sender) {
    super(
        sender.getSession(),
        null,
        SmtpDefaults.getProtocol(sender),
        SmtpDefaults.getProtocol(sender).equals("smtps"));
    this.sender = sender;
  }

  /**
   * Sends {@code mail} to the recipients that the server accepts.
   *
   * @throws JobFailedException unless the server has accepted it for every recipient
   */
  synchronized void deliverMail(MimeMessage mail) {
    try {
      connectToServer();
      sendMail(mail);
    } finally {
      try {
        close();
      } catch (MessagingException e) {
        LOG.debug("QUIT failed, which does not change the outcome of the delivery", e);
      }
    }
  }

  private void connectToServer() {
    // Spring Boot binds an unset environment variable as an empty username.
    boolean anonymous = "".equals(sender.getUsername());
    try {
      connect(
          sender.getHost(),
          sender.getPort(),
          anonymous ? null : sender.getUsername(),
          anonymous ? null : sender.getPassword());
    } catch (MessagingException e) {
      throw MailExceptionTranslator.translateConnectFailure(e);
    }
  }

  private void sendMail(MimeMessage mail) {
    try {
      sendMessage(mail, mail.getAllRecipients());
    } catch (MessagingException e) {
      if (!dataSent && lastCommand.startsWith(RECIPIENT_COMMAND) && replyCode > 0) {
        throw MailExceptionTranslator.translateRejections(rejections, false);
      }
      if (!dataSent || !isPositive(replyCode)) {
        throw MailExceptionTranslator.translateSendFailure(e, replyCode, dataSent);
      }
    }
    if (!rejections.isEmpty()) {
      throw MailExceptionTranslator.translateRejections(rejections, true);
    }
  }

  /** Stops before the data if a recipient is deferred, so that the retry duplicates no mail. */
  @Override
  protected void rcptTo() throws MessagingException {
    super.rcptTo();
    if (!rejections.stream()
        .allMatch(rejection -> MailExceptionTranslator.isPermanent(rejection.code()))) {
      throw new MessagingException("A recipient was deferred.");
    }
  }

  @Override
  protected void finishData() throws IOException, MessagingException {
    dataSent = true;
    super.finishData();
  }

  @Override
  protected void finishBdat() throws IOException, MessagingException {
    dataSent = true;
    replyCode = 0;
    super.finishBdat();
  }

  /**
   * Skips {@code RSET}: the connection is not reused, and its failure would hide the last reply.
   */
  @Override
  public synchronized void issueCommand(String command, int expectedCode)
      throws MessagingException {
    if (!command.equals("RSET")) {
      super.issueCommand(command, expectedCode);
    }
  }

  @Override
  protected void sendCommand(String command) throws MessagingException {
    lastCommand = command;
    replyCode = 0;
    super.sendCommand(command);
  }

  @Override
  protected int readServerResponse() throws MessagingException {
    int code = super.readServerResponse();
    replyCode = code;
    if (lastCommand.startsWith(RECIPIENT_COMMAND) && !isPositive(code)) {
      String address =
          lastCommand.substring(lastCommand.indexOf('<') + 1, lastCommand.indexOf('>'));
      rejections.add(new Rejection(address, code, getLastServerResponse()));
    }
    return code;
  }

  private static boolean isPositive(int code) {
    return code / 100 == 2;
  }
}
