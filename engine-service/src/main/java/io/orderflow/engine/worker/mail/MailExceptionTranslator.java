package io.orderflow.engine.worker.mail;

import static java.util.stream.Collectors.joining;

import io.orderflow.client.JobFailedException;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.worker.mail.SmtpDelivery.Rejection;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.MessagingException;
import java.util.List;

/**
 * Translates mail exceptions to job failures: retryable for an outage, and non-retryable for a
 * permanent rejection.
 */
final class MailExceptionTranslator {
  static final String UNAVAILABLE = BuiltinJobs.MAIL_UNAVAILABLE;

  private static final String REFUSED = "mail-refused";
  private static final String UNCONFIRMED = "mail-unconfirmed";
  private static final int MAX_REPLY_CHARS = 200;

  /**
   * The SMTP reply code that requires authentication or TLS. It indicates wrong settings, not an
   * invalid mail.
   */
  private static final int LOGIN_REQUIRED = 530;

  private MailExceptionTranslator() {}

  static boolean isPermanent(int replyCode) {
    return replyCode >= 500 && replyCode != LOGIN_REQUIRED;
  }

  static JobFailedException translateConnectFailure(MessagingException failure) {
    return failure instanceof AuthenticationFailedException
        ? JobFailedException.retryable(UNAVAILABLE, "The mail server refused the login.")
        : createUnavailableFailure(failure);
  }

  /**
   * Translates a failure after which the server has not confirmed the mail.
   *
   * @param replyCode of the reply to the last command; not positive if there was no reply
   * @param dataSent whether the end of the data was sent, after which the server may deliver it
   */
  static JobFailedException translateSendFailure(
      MessagingException failure, int replyCode, boolean dataSent) {
    if (isPermanent(replyCode)) {
      return JobFailedException.nonRetryable(
          REFUSED, "The mail was refused: " + formatMessage(failure));
    }
    if (dataSent && replyCode < 400) {
      return JobFailedException.retryable(
          UNCONFIRMED,
          "The mail server did not reply to the end of the data, so the mail may have been"
              + " delivered: "
              + formatMessage(failure));
    }
    return createUnavailableFailure(failure);
  }

  /**
   * Returns a failure that names each rejected address. {@code sentToOthers} is whether the other
   * recipients received the mail.
   */
  static JobFailedException translateRejections(List<Rejection> rejections, boolean sentToOthers) {
    String details =
        rejections.stream()
            .map(rejection ->
                "%s (%s)"
                    .formatted(
                        rejection.address(),
                        Strings.truncate(
                            AddressParser.toSingleLine(rejection.reply()), MAX_REPLY_CHARS)))
            .collect(joining(", "));
    if (!rejections.stream().allMatch(rejection -> isPermanent(rejection.code()))) {
      return JobFailedException.retryable(
          UNAVAILABLE,
          "The mail server deferred a recipient, so nothing was sent: " + details + ".");
    }
    String outcome = sentToOthers ? "sent to the other recipients, but refused" : "refused";
    return JobFailedException.nonRetryable(
        REFUSED, "The mail was " + outcome + " for " + details + ".");
  }

  private static JobFailedException createUnavailableFailure(MessagingException failure) {
    return JobFailedException.retryable(
        UNAVAILABLE, "The mail server is unavailable: " + formatMessage(failure) + ".");
  }

  private static String formatMessage(Throwable cause) {
    Throwable inner = cause.getCause();
    return AddressParser.toSingleLine(
        cause.getMessage() + (inner == null ? "" : ": " + inner.getMessage()));
  }
}
