package io.orderflow.engine.worker.mail;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.client.JobFailedException;
import io.orderflow.common.message.Strings;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeUtility;
import java.io.UnsupportedEncodingException;
import java.net.IDN;
import java.text.Normalizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses mail addresses strictly: each string must be one mailbox, not a list or a group. */
final class AddressParser {
  static final String INVALID_ADDRESS = "invalid-address";

  private static final Pattern LINE_BREAK_PATTERN = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");
  private static final Pattern MAILBOX_PATTERN =
      Pattern.compile("[\\w.!#$%&'*+/=?^`{|}~-]+@[\\w.-]+");
  private static final Pattern NAME_AND_MAILBOX = Pattern.compile("(.*?)\\s*(<[^<>]*>)");
  private static final Pattern QUOTED_NAME = Pattern.compile("\"((?:[^\"\\\\]|\\\\.)*+)\"");
  private static final Pattern ADDRESS_SEPARATOR = Pattern.compile("[,;<>]");
  private static final int MAX_LENGTH = 512;

  private AddressParser() {}

  /** Parses {@code a@example.org} or {@code Name <a@example.org>}. */
  static InternetAddress parseAddress(String text) {
    String stripped = text.strip();
    if (stripped.length() > MAX_LENGTH || LINE_BREAK_PATTERN.matcher(stripped).find()) {
      throw createInvalidAddressException(text);
    }
    try {
      Matcher parts = NAME_AND_MAILBOX.matcher(stripped);
      boolean hasName = parts.matches() && !parts.group(1).isEmpty();
      InternetAddress[] addresses =
          InternetAddress.parseHeader(hasName ? parts.group(2) : stripped, true);
      String mailbox = addresses.length == 1 ? addresses[0].getAddress() : "";
      int domainIndex = mailbox.lastIndexOf('@') + 1;
      String asciiMailbox =
          mailbox.substring(0, domainIndex) + encodeDomain(mailbox.substring(domainIndex));
      if (!MAILBOX_PATTERN.matcher(asciiMailbox).matches()) {
        throw createInvalidAddressException(text);
      }
      String name = hasName ? parseDisplayName(parts.group(1), text) : addresses[0].getPersonal();
      var address = new InternetAddress(asciiMailbox, name, UTF_8.name());
      address.validate();
      // A MIME-encoded display name can hide a line break from the first check.
      if (address.getPersonal() != null
          && LINE_BREAK_PATTERN.matcher(address.getPersonal()).find()) {
        throw createInvalidAddressException(text);
      }
      return address;
    } catch (AddressException | UnsupportedEncodingException | IllegalArgumentException _) {
      throw createInvalidAddressException(text);
    }
  }

  /**
   * Returns the text before {@code <mailbox>} as one name, whatever punctuation it has. An unquoted
   * name that contains an address and a separator is rejected, because {@code text} is then a list.
   */
  private static String parseDisplayName(String name, String text)
      throws UnsupportedEncodingException {
    Matcher quoted = QUOTED_NAME.matcher(name);
    if (quoted.matches()) {
      return MimeUtility.decodeText(quoted.group(1).replaceAll("\\\\(.)", "$1"));
    }
    if (name.contains("@") && ADDRESS_SEPARATOR.matcher(name).find()) {
      throw createInvalidAddressException(text);
    }
    return MimeUtility.decodeText(name);
  }

  /**
   * Returns {@code domain} in ASCII. {@link IDN} implements IDNA2003, which maps some labels to
   * other domains than IDNA2008 does (straße to strasse), so a label is rejected if the mapping
   * changes more than its case and its Unicode composition.
   */
  private static String encodeDomain(String domain) {
    for (String label : domain.split("\\.", -1)) {
      int[] lowerCase = label.codePoints().map(Character::toLowerCase).toArray();
      String normalized =
          Normalizer.normalize(new String(lowerCase, 0, lowerCase.length), Normalizer.Form.NFC);
      String encoded = IDN.toASCII(label);
      if (!encoded.equals(label) && !IDN.toUnicode(encoded).equals(normalized)) {
        throw JobFailedException.nonRetryable(
            INVALID_ADDRESS,
            "The domain %s has a character whose IDNA mapping is ambiguous. Write its xn-- form."
                .formatted(Strings.quote(domain)));
      }
    }
    return IDN.toASCII(domain);
  }

  /**
   * Replaces control characters and line breaks with spaces, so that {@code text} is safe in a
   * header.
   */
  static String toSingleLine(String text) {
    return LINE_BREAK_PATTERN.matcher(text).replaceAll(" ").strip();
  }

  private static JobFailedException createInvalidAddressException(String text) {
    return JobFailedException.nonRetryable(
        INVALID_ADDRESS,
        Strings.quote(toSingleLine(text)) + " is not one mail address. For several, give a list.");
  }
}
