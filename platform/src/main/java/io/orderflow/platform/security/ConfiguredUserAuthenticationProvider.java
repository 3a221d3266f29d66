package io.orderflow.platform.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Strings;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.crypto.factory.PasswordEncoderFactories;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.web.authentication.WebAuthenticationDetails;

/**
 * Authenticates the users in the settings. An API client sends its password with every request, so
 * credentials that have passed the slow hash are cached as a salted fast hash.
 *
 * <p>The fast hash includes the client address. A login that has succeeded from an address is thus
 * exempt from {@link LoginThrottle}, while other addresses cannot use the fast hash to guess.
 */
final class ConfiguredUserAuthenticationProvider implements AuthenticationProvider {
  private static final Logger LOG =
      LoggerFactory.getLogger(ConfiguredUserAuthenticationProvider.class);
  private static final Pattern PREFIXED_HASH = Pattern.compile("\\{(bcrypt|pbkdf2[^}]*|noop)}.+");
  private static final Pattern UNPREFIXED_BCRYPT_HASH =
      Pattern.compile("\\$2[aby]\\$\\d\\d\\$.{53}");

  /** Captures the prefix of a hash that determines its cost: the algorithm and bcrypt's rounds. */
  private static final Pattern COST_PREFIX = Pattern.compile("(?s)(\\{bcrypt}.{0,7}|\\{[^}]*}).*");

  /** Delays a throttled response, so that a client that retries in a loop uses little CPU. */
  private static final Duration THROTTLED_RESPONSE_DELAY = Duration.ofSeconds(1);

  private final PasswordEncoder passwordEncoder =
      PasswordEncoderFactories.createDelegatingPasswordEncoder();
  private final Map<String, SecuritySettings.Account> accountsByName = new HashMap<>();
  private final Map<String, String> dummyHashByCost = new HashMap<>();
  private final LruCache<Boolean> verifiedDigests = new LruCache<>();
  private final String salt = UUID.randomUUID().toString();
  private final LoginThrottle throttle = new LoginThrottle(System::nanoTime);

  /**
   * Runs the slow hashes one at a time, on a platform thread that ends when idle. Virtual threads
   * are not preempted, so hashing on them would stall all other requests.
   */
  private final Executor hashExecutor =
      new ThreadPoolExecutor(
          0,
          1,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().daemon().name("password-hash").factory());

  ConfiguredUserAuthenticationProvider(List<SecuritySettings.Account> accounts) {
    for (SecuritySettings.Account account : accounts) {
      accountsByName.put(account.name(), account);
      String hash = addEncoderPrefix(account.password());
      dummyHashByCost.put(getCostPrefix(hash), hash);
    }
  }

  /**
   * The credentials of one request. The digests have a fixed size, so they are safe as cache keys.
   */
  private record Login(
      String address, String name, String password, String nameDigest, String credentialsDigest) {}

  @Override
  public Authentication authenticate(Authentication authentication) {
    Login login = toLogin(authentication);
    if (verifiedDigests.get(login.credentialsDigest()) == null) {
      verifyInBackground(login);
    }
    SecuritySettings.Account account = requireNonNull(accountsByName.get(login.name()));
    return UsernamePasswordAuthenticationToken.authenticated(
        account.name(), null, CurrentUser.toAuthorities(account.roles()));
  }

  @Override
  public boolean supports(Class<?> type) {
    return UsernamePasswordAuthenticationToken.class.isAssignableFrom(type);
  }

  private Login toLogin(Authentication authentication) {
    String address =
        authentication.getDetails() instanceof WebAuthenticationDetails details
            ? details.getRemoteAddress()
            : "unknown";
    String password = String.valueOf(authentication.getCredentials());
    String nameDigest = computeSaltedDigest(authentication.getName());
    return new Login(
        address,
        authentication.getName(),
        password,
        nameDigest,
        computeSaltedDigest(address + " " + nameDigest + password));
  }

  /** Waits for {@link #verifyPassword} on the hash thread, and throws what it throws. */
  private void verifyInBackground(Login login) {
    try {
      CompletableFuture.runAsync(() -> verifyPassword(login), hashExecutor).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof LoginThrottledException) {
        delayResponse();
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private void verifyPassword(Login login) {
    // A concurrent request with the same credentials may have been ahead in the queue.
    if (verifiedDigests.get(login.credentialsDigest()) != null) {
      return;
    }
    Duration delay = throttle.getDelay(login.address(), login.nameDigest());
    if (delay.isPositive()) {
      throw new LoginThrottledException(delay);
    }
    SecuritySettings.Account account = accountsByName.get(login.name());
    if (verifyPassword(account, login.password())) {
      verifiedDigests.put(login.credentialsDigest(), true);
      return;
    }
    throttle.recordFailure(login.address(), login.nameDigest());
    // An unknown name is not logged, because it is often a password in the wrong field.
    LOG.warn(
        "Failed login from {} for {}.{}",
        login.address(),
        account == null ? "an unknown user" : "the user " + Strings.quote(account.name()),
        throttle.getDelay(login.address(), login.nameDigest()).isPositive()
            ? " Further attempts are throttled."
            : "");
    throw new BadCredentialsException("Wrong user name or password.");
  }

  /**
   * Checks {@code password}. A failure computes one hash of each configured cost, so that its
   * duration does not depend on whether the account exists, or on how its password is stored.
   */
  private boolean verifyPassword(SecuritySettings.@Nullable Account account, String password) {
    var dummyHashes = new HashMap<>(dummyHashByCost);
    if (account != null) {
      String hash = addEncoderPrefix(account.password());
      if (passwordEncoder.matches(password, hash)) {
        return true;
      }
      dummyHashes.remove(getCostPrefix(hash));
    }
    dummyHashes.values().forEach(hash -> passwordEncoder.matches(password, hash));
    return false;
  }

  private static String getCostPrefix(String hash) {
    return COST_PREFIX.matcher(hash).replaceFirst("$1");
  }

  private static void delayResponse() {
    try {
      Thread.sleep(THROTTLED_RESPONSE_DELAY);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private static String addEncoderPrefix(String configuredPassword) {
    if (PREFIXED_HASH.matcher(configuredPassword).matches()) {
      return configuredPassword;
    }
    return (UNPREFIXED_BCRYPT_HASH.matcher(configuredPassword).matches() ? "{bcrypt}" : "{noop}")
        + configuredPassword;
  }

  private String computeSaltedDigest(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest((salt + text).getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java runtime has SHA-256.", e);
    }
  }
}
