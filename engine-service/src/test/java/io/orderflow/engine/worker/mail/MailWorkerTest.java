package io.orderflow.engine.worker.mail;

import static io.orderflow.engine.worker.TestJobRequests.assertFailure;
import static org.assertj.core.api.Assertions.assertThat;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent.CompleteJob;
import io.orderflow.common.message.OrderEvent.FailJob;
import io.orderflow.embedded.Ports;
import io.orderflow.engine.worker.TestJobRequests;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.MailInput;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.mail.javamail.JavaMailSenderImpl;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

class MailWorkerTest {
  private final ServerSetup serverSetup =
      new ServerSetup(Ports.findFreePort(), Ports.LOOPBACK, "smtp");
  private final GreenMail server = new GreenMail(serverSetup);
  private MailWorker worker;

  @BeforeEach
  void startServer() {
    serverSetup.setServerStartupTimeout(60_000);
    server.start();
    var sender = new JavaMailSenderImpl();
    sender.setHost(Ports.LOOPBACK);
    sender.setPort(serverSetup.getPort());
    var roles = Map.of("goods-in", List.of("dock@shop.example", "gate@shop.example"));
    worker = new MailWorker(sender, new MailSettings("Shop <orders@shop.example>", roles, null));
  }

  @AfterEach
  void stopServer() {
    server.stop();
  }

  @Test
  void sendsUnicodeText() throws Exception {
    assertSent(
        TestJobRequests.of(
            createMailInput("Käufer <buyer@bücher.example>", "Grüße 🎁", "Größe: 5 €")));

    MimeMessage mail = server.getReceivedMessages()[0];
    assertThat(mail.getAllRecipients())
        .containsExactly(new InternetAddress("buyer@xn--bcher-kva.example"));
    assertThat(mail.getFrom()).containsExactly(new InternetAddress("orders@shop.example"));
    assertThat(mail.getSubject()).isEqualTo("Grüße 🎁");
    assertThat(mail.getContent().toString().strip()).isEqualTo("Größe: 5 €");
  }

  @Test
  void numberValueIsFormattedAsInTemplate() throws Exception {
    JsonNode amount = Json.MAPPER.readTree("0.00000005");
    assertSent(
        TestJobRequests.of(new MailInput(toStringNode("a@shop.example"), false, amount, amount)));

    assertThat(server.getReceivedMessages()[0].getSubject()).isEqualTo("0.00000005");
  }

  @Test
  void settingSuggestedForUnknownRoleBinds() {
    String setting = "orderflow.mail.roles[büro-nord]";
    var unknownRoleInput =
        new MailInput(toStringNode("Büro Nord"), true, toStringNode("Hi"), toStringNode("x"));
    assertThat(assertFailure(worker.handleRequest(TestJobRequests.of(unknownRoleInput))).message())
        .contains(setting);

    var binder = new Binder(new MapConfigurationPropertySource(Map.of(setting, "n@shop.example")));
    assertThat(
            binder.bindOrCreate("orderflow.mail", MailSettings.class).getRoleAddresses("Büro Nord"))
        .containsExactly("n@shop.example");
  }

  @Test
  void lineBreakCannotInjectHeader() throws Exception {
    assertSent(
        TestJobRequests.of(
            createMailInput("a@shop.example", "Hi\r\nBcc: b@shop.example", "x\r\n.\r\nQUIT\r\ny")));

    assertThat(server.getReceivedMessages()).hasSize(1);
    MimeMessage mail = server.getReceivedMessages()[0];
    assertThat(mail.getHeader("Bcc")).isNull();
    assertThat(mail.getSubject()).isEqualTo("Hi Bcc: b@shop.example");
    assertThat(mail.getContent().toString()).contains("QUIT\r\ny");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a@shop.example\r\nBcc: b@shop.example",
        "a@shop.example, b@shop.example",
        "a@shop.example b@shop.example",
        "all: a@shop.example, b@shop.example;",
        "a\u010d\u010a@shop.example",
        "a@shop.example, B <b@shop.example>",
        "A <a@shop.example>, B <b@shop.example>",
        "A <a@shop.example> <b@shop.example>",
        "nobody",
        ""
      })
  void valueThatIsNotOneAddressIsRejected(String to) {
    FailJob failure =
        assertFailure(worker.handleRequest(TestJobRequests.of(createMailInput(to, "Hi", "x"))));

    assertThat(failure.code()).isEqualTo("invalid-address");
    assertThat(failure.retry()).isFalse();
    assertThat(server.getReceivedMessages()).isEmpty();
  }

  @Test
  void messageIdIsStableAcrossRetries() throws Exception {
    for (String idempotencyKey : List.of("one", "one", "two")) {
      assertSent(
          TestJobRequests.of(createMailInput("a@shop.example", "Hi", "x"), idempotencyKey, null));
    }

    MimeMessage[] mails = server.getReceivedMessages();
    assertThat(mails[0].getMessageID())
        .endsWith("@shop.example>")
        .isEqualTo(mails[1].getMessageID())
        .isNotEqualTo(mails[2].getMessageID());
  }

  @Test
  void roleResolvesToConfiguredAddresses() throws Exception {
    assertSent(
        TestJobRequests.of(
            new MailInput(toStringNode("Goods In"), true, toStringNode("Hi"), toStringNode("x"))));

    assertThat(server.getReceivedMessages()[0].getHeader("To"))
        .containsExactly("dock@shop.example, gate@shop.example");
    var unknownRoleInput =
        new MailInput(toStringNode("Legal"), true, toStringNode("Hi"), toStringNode("x"));
    assertThat(assertFailure(worker.handleRequest(TestJobRequests.of(unknownRoleInput))).message())
        .contains("orderflow.mail.roles.legal");
  }

  @Test
  void expiredRequestIsNotSent() {
    assertFailure(
        worker.handleRequest(
            TestJobRequests.of(
                createMailInput("a@shop.example", "Hi", "x"), "key", Instant.EPOCH)));

    assertThat(server.getReceivedMessages()).isEmpty();
  }

  @Test
  void unavailableServerIsRetryable() {
    server.stop();

    FailJob failure =
        assertFailure(
            worker.handleRequest(TestJobRequests.of(createMailInput("a@shop.example", "Hi", "x"))));

    assertThat(failure.retry()).isTrue();
    assertThat(BuiltinJobs.DEFAULT_RETRY_POLICY.isRetryable(failure.code())).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          Doe, Jane <a@shop.example>             | Doe, Jane
          "Doe, Jane" <a@shop.example>           | Doe, Jane
          Müller; Jo "JJ" (Sales <a@shop.example> | Müller; Jo "JJ" (Sales
          Re: <3 <a@shop.example>                | Re: <3
          b@shop.example <a@shop.example>        | b@shop.example
          """)
  void displayNameMayContainPunctuation(String to, String expectedName) throws Exception {
    assertSent(TestJobRequests.of(createMailInput(to, "Hi", "x")));

    assertThat(server.getReceivedMessages()).hasSize(1);
    assertThat(server.getReceivedMessages()[0].getAllRecipients())
        .containsExactly(new InternetAddress("a@shop.example"))
        .extracting(recipient -> ((InternetAddress) recipient).getPersonal())
        .containsExactly(expectedName);
  }

  @ParameterizedTest
  @ValueSource(strings = {"straße", "STRAẞE", "βόλος", "a\u200db", "a\u200cb", "ﬁ"})
  void domainWithAmbiguousIdnaMappingIsRejected(String label) {
    FailJob failure =
        assertFailure(
            worker.handleRequest(
                TestJobRequests.of(createMailInput("a@" + label + ".example", "Hi", "x"))));

    assertThat(failure.code()).isEqualTo("invalid-address");
    assertThat(server.getReceivedMessages()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"BÜCHER, xn--bcher-kva", "xn--strae-oqa, xn--strae-oqa"})
  void unambiguousDomainIsEncoded(String label, String expectedLabel) {
    assertThat(AddressParser.parseAddress("a@" + label + ".example").getAddress())
        .isEqualTo("a@" + expectedLabel + ".example");
  }

  private void assertSent(JobRequest request) {
    assertThat(worker.handleRequest(request)).isInstanceOf(CompleteJob.class);
  }

  private static MailInput createMailInput(String to, String subject, String body) {
    return new MailInput(toStringNode(to), false, toStringNode(subject), toStringNode(body));
  }

  private static JsonNode toStringNode(String text) {
    return StringNode.valueOf(text);
  }
}
