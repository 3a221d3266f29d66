package io.orderflow.engine.worker.mail;

import static io.orderflow.engine.worker.TestJobRequests.assertFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent.CompleteJob;
import io.orderflow.common.message.OrderEvent.FailJob;
import io.orderflow.common.message.OrderEvent.JobResult;
import io.orderflow.embedded.Ports;
import io.orderflow.engine.worker.TestJobRequests;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.MailInput;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.mail.javamail.JavaMailSenderImpl;
import tools.jackson.databind.node.StringNode;

class SmtpDeliveryTest {
  private static final List<String> RECIPIENTS =
      List.of("a@shop.example", "b@shop.example", "c@shop.example");

  /** The JDK connects to 127.0.0.1 for this short form, but the worker treats it as a host name. */
  private static final String REMOTE_HOST_ALIAS = "127.1";

  private final JavaMailSenderImpl sender = new JavaMailSenderImpl();
  private ScriptedSmtpServer server;

  @BeforeEach
  void startServer() throws IOException {
    server = new ScriptedSmtpServer();
    sender.setHost(Ports.LOOPBACK);
    sender.setPort(server.getPort());
  }

  @AfterEach
  void stopServer() throws IOException {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({"QUIT, <reset>", "QUIT, <close>", "QUIT, 421 closing", "., 251 ok"})
  void acceptedMailCompletesDespiteLaterFailure(String command, String reply) {
    server.replies.put(command, reply);
    sender.getJavaMailProperties().put("mail.smtp.quitwait", "true");

    assertThat(sendMail()).isInstanceOf(CompleteJob.class);
    assertThat(server.deliveredAddresses).isEqualTo(RECIPIENTS);
  }

  @Test
  void slowFinalReplyIsAwaitedForTenMinutes() {
    server.finalReplyDelay = Duration.ofMillis(350);

    assertThat(sendMail()).isInstanceOf(CompleteJob.class);
    assertThat(sender.getJavaMailProperties())
        .containsEntry("mail.smtp.timeout", "600000")
        .containsEntry("mail.smtp.writetimeout", "180000");
  }

  @Test
  void timeoutOfFinalReplyIsNotRetriedByDefault() {
    server.finalReplyDelay = Duration.ofMillis(3500);
    sender.getJavaMailProperties().put("mail.smtp.timeout", "1500");

    FailJob failure = assertFailure(sendMail());

    assertThat(failure.code()).isEqualTo("mail-unconfirmed");
    assertThat(BuiltinJobs.DEFAULT_RETRY_POLICY.isRetryable(failure.code())).isFalse();
    assertThat(server.deliveredAddresses).isEqualTo(RECIPIENTS);
  }

  @ParameterizedTest
  @CsvSource({
    "EHLO, <reset>, mail-unavailable",
    "MAIL, 530 login required, mail-unavailable",
    "MAIL, 550 bad sender, mail-refused",
    "RCPT, <close>, mail-unavailable",
    "RCPT, 550 unknown, mail-refused",
    "RCPT TO:<b, <reset>, mail-unavailable",
    "RCPT TO:<b, 530 login required, mail-unavailable",
    "DATA, <close>, mail-unavailable",
    "., 451 later, mail-unavailable",
    "., 554 spam, mail-refused",
    "., 554 spam<reset>, mail-refused",
    "., <close>, mail-unconfirmed",
    "., <reset>, mail-unconfirmed"
  })
  void failureCodeFollowsLastReply(String command, String reply, String expectedCode) {
    server.replies.put(command, reply);

    assertThat(assertFailure(sendMail()).code()).isEqualTo(expectedCode);
    assertThat(server.deliveredAddresses).hasSize(expectedCode.equals("mail-unconfirmed") ? 3 : 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"550 unknown", "552 full", "554 denied"})
  void rejectedRecipientIsNamedAndOthersGetOneCopy(String reply) {
    server.replies.put("RCPT TO:<b", reply);

    FailJob failure = assertFailure(sendMail());

    assertThat(failure.code()).isEqualTo("mail-refused");
    assertThat(failure.retry()).isFalse();
    assertThat(failure.message()).contains("other recipients", "b@shop.example (" + reply + ")");
    assertThat(server.deliveredAddresses).containsExactly("a@shop.example", "c@shop.example");
  }

  @Test
  void deferredRecipientCausesNoDuplicate() {
    server.replies.put("RCPT TO:<b", "450 greylisted");
    FailJob failure = assertFailure(sendMail());
    assertThat(BuiltinJobs.DEFAULT_RETRY_POLICY.isRetryable(failure.code())).isTrue();
    assertThat(failure.message()).contains("b@shop.example (450 greylisted)");

    server.replies.clear();

    assertThat(sendMail()).isInstanceOf(CompleteJob.class);
    assertThat(server.deliveredAddresses).isEqualTo(RECIPIENTS);
  }

  @Test
  void passwordForRemoteHostIsSentOverTls() {
    configureLogin(REMOTE_HOST_ALIAS);
    sender.getJavaMailProperties().put("mail.smtp.ssl.trust", REMOTE_HOST_ALIAS);
    sender.getJavaMailProperties().put("mail.smtp.ssl.checkserveridentity", "false");

    assertThat(sendMail()).isInstanceOf(CompleteJob.class);
    assertThat(server.loginsEncrypted).containsExactly(true);
  }

  @ParameterizedTest
  @CsvSource({"EHLO, 250 AUTH PLAIN, STARTTLS is required", "NOOP, 250 ok, TLS"})
  void passwordIsNotSentWithoutTrustedTls(String command, String reply, String expectedMessage) {
    configureLogin(REMOTE_HOST_ALIAS);
    server.replies.put(command, reply);

    assertThat(assertFailure(sendMail()).message()).contains(expectedMessage);
    assertThat(server.loginsEncrypted).isEmpty();
  }

  @Test
  void passwordOnLoopbackNeedsNoTls() {
    configureLogin(Ports.LOOPBACK);

    assertThat(sendMail()).isInstanceOf(CompleteJob.class);
    assertThat(server.loginsEncrypted).containsExactly(false);
  }

  @Test
  void interruptEndsTheWaitForTheFinalReply() throws InterruptedException {
    server.finalReplyDelay = Duration.ofSeconds(25);
    Thread jobThread = Thread.startVirtualThread(this::sendMail);
    Awaitility.await().until(() -> !server.deliveredAddresses.isEmpty());

    jobThread.interrupt();

    assertThat(jobThread.join(Duration.ofSeconds(10))).isTrue();
  }

  private void configureLogin(String host) {
    sender.setHost(host);
    sender.setUsername("shop");
    sender.setPassword("secret");
  }

  private JobResult sendMail() {
    var worker = new MailWorker(sender, new MailSettings("orders@shop.example", Map.of(), null));
    var text = StringNode.valueOf("Hi");
    return worker.handleRequest(
        TestJobRequests.of(new MailInput(Json.MAPPER.valueToTree(RECIPIENTS), false, text, text)));
  }
}
