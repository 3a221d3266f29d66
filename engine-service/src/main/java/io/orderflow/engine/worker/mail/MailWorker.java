package io.orderflow.engine.worker.mail;

import static io.orderflow.engine.workflow.expression.JsonValues.formatValue;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.client.JobContext;
import io.orderflow.client.JobFailedException;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.worker.support.BuiltinWorker;
import io.orderflow.engine.worker.support.Bulkhead;
import io.orderflow.engine.workflow.builtin.MailInput;
import io.orderflow.engine.workflow.expression.JsonValues;
import io.orderflow.platform.settings.StartupException;
import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.mail.javamail.JavaMailSenderImpl;
import tools.jackson.databind.JsonNode;

/** Sends the mail of {@code email} steps and wftk alerts. */
public final class MailWorker extends BuiltinWorker<MailInput> {
  private static final int MAX_CONNECTIONS = 4;
  private static final int MAX_RECIPIENTS = 100;
  private static final int MAX_SUBJECT_LENGTH = 900;

  private final @Nullable JavaMailSenderImpl sender;
  private final MailSettings settings;
  private final InternetAddress fromAddress;
  private final Bulkhead bulkhead =
      new Bulkhead("The mail server", MailExceptionTranslator.UNAVAILABLE, MAX_CONNECTIONS);

  /**
   * Creates the worker. If {@code sender} is null, each job fails with a message that names the
   * missing setting.
   */
  public MailWorker(@Nullable JavaMailSenderImpl sender, MailSettings settings) {
    super(MailInput.class);
    this.sender = sender;
    this.settings = settings;
    try {
      this.fromAddress = AddressParser.parseAddress(settings.from());
      settings
          .roles()
          .values()
          .forEach(addresses -> addresses.forEach(AddressParser::parseAddress));
    } catch (JobFailedException e) {
      throw new StartupException("orderflow.mail: " + e.getMessage(), e);
    }
    if (sender != null) {
      SmtpDefaults.applyDefaults(sender);
    }
  }

  /**
   * Returns one more than the connection count, so that a thread can fail jobs for retry while all
   * connections hang.
   */
  @Override
  public int getConcurrency() {
    return MAX_CONNECTIONS + 1;
  }

  @Override
  protected @Nullable JsonNode executeJob(JobContext job, MailInput input) {
    JobRequest request = job.getRequest();
    JavaMailSenderImpl mailSender = sender;
    if (mailSender == null) {
      throw JobFailedException.nonRetryable(
          "no-mail-server", "There is no mail server. Set spring.mail.host for the engine.");
    }
    MimeMessage message = createMessage(mailSender, request, input);
    return bulkhead.<@Nullable JsonNode>execute(() -> {
      checkDeadline(request);
      new SmtpDelivery(mailSender).deliverMail(message);
      return null;
    });
  }

  private MimeMessage createMessage(
      JavaMailSenderImpl mailSender, JobRequest request, MailInput input) {
    String messageId = createMessageId(request);
    var message =
        new MimeMessage(mailSender.getSession()) {
          @Override
          protected void updateMessageID() throws MessagingException {
            setHeader("Message-ID", messageId);
          }
        };
    try {
      String subject = AddressParser.toSingleLine(formatValue(input.subject()));
      message.setFrom(fromAddress);
      message.setRecipients(Message.RecipientType.TO, resolveRecipients(input));
      message.setSubject(Strings.truncate(subject, MAX_SUBJECT_LENGTH), UTF_8.name());
      message.setHeader("Auto-Submitted", "auto-generated");
      message.setText(formatValue(input.body()), UTF_8.name());
      message.saveChanges();
      return message;
    } catch (MessagingException e) {
      throw JobFailedException.nonRetryable(
          "invalid-input", "The mail cannot be written: " + e.getMessage());
    }
  }

  /**
   * Returns a Message-ID that is the same for every attempt, so that a mailbox can discard
   * duplicates.
   */
  private String createMessageId(JobRequest request) {
    String key = request.idempotencyKey();
    // An order of format 1 has keys that start with its run id, and keeps the Message-IDs that it
    // had.
    byte[] jobKey =
        (key.startsWith(request.runId()) ? request.runId() + "/" + key : key).getBytes(UTF_8);
    String domain = fromAddress.getAddress().substring(fromAddress.getAddress().lastIndexOf('@'));
    return "<" + UUID.nameUUIDFromBytes(jobKey) + domain + ">";
  }

  private InternetAddress[] resolveRecipients(MailInput input) {
    JsonNode to = input.to();
    List<String> addresses =
        input.toRole()
            ? settings.getRoleAddresses(formatValue(to))
            : (to.isArray() ? to.valueStream() : Stream.of(to))
                .map(JsonValues::formatValue)
                .toList();
    if (addresses.isEmpty() || addresses.size() > MAX_RECIPIENTS) {
      throw JobFailedException.nonRetryable(
          AddressParser.INVALID_ADDRESS,
          "A mail takes 1 to %d recipients, but has %d."
              .formatted(MAX_RECIPIENTS, addresses.size()));
    }
    return addresses.stream()
        .map(AddressParser::parseAddress)
        .distinct()
        .toArray(InternetAddress[]::new);
  }
}
