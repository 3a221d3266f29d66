package io.orderflow.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.regex.Pattern;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/**
 * Drives headless Chromium from the PATH. Every action retries, because the page may refresh at any
 * time.
 */
final class Browser implements AutoCloseable {
  final ChromeDriver driver;
  private final String baseUrl;

  Browser(String baseUrl) {
    Optional<File> chromium =
        findExecutable("chromium").or(() -> findExecutable("chromium-browser"));
    Optional<File> chromedriver = findExecutable("chromedriver");
    assumeTrue(
        chromium.isPresent() && chromedriver.isPresent(),
        "The console's browser tests are skipped: they need chromium and chromedriver on the PATH.");
    var options =
        new ChromeOptions()
            .setBinary(chromium.orElseThrow())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-sync",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    var loggingPreferences = new LoggingPreferences();
    loggingPreferences.enable(LogType.BROWSER, Level.SEVERE);
    options.setCapability(ChromeOptions.LOGGING_PREFS, loggingPreferences);
    this.driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(chromedriver.orElseThrow())
                .build(),
            options);
    this.baseUrl = baseUrl;
  }

  Browser logIn(String user) {
    driver.manage().deleteAllCookies();
    openPage("/")
        .typeText("username", user)
        .typeText("password", user + "-password")
        .clickElement("Sign in");
    return assertPageContains("Log out");
  }

  Browser openPage(String path) {
    driver.get(baseUrl + path);
    return this;
  }

  Browser setViewportWidth(int pixels) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", pixels, "height", 900, "deviceScaleFactor", 1, "mobile", false));
    return this;
  }

  /** Clicks the visible link or button whose text or ARIA label is {@code text}. */
  Browser clickElement(String text) {
    String xpathPredicate = "[normalize-space()='%1$s' or @aria-label='%1$s']".formatted(text);
    return withVisibleElement(
        By.xpath("//*[self::a or self::button]" + xpathPredicate),
        element -> {
          // Pauses the refresh, which could move the element between locating and clicking it.
          driver.executeScript(
              "document.getElementById('refresh')?.setAttribute('aria-pressed', false)");
          element.click();
        });
  }

  Browser typeText(String fieldName, CharSequence keys) {
    return withVisibleElement(By.name(fieldName), element -> element.sendKeys(keys));
  }

  Browser assertPageContains(String... expectedTexts) {
    return assertElementContains("body", expectedTexts);
  }

  Browser assertElementContains(String selector, String... expectedTexts) {
    return withVisibleElement(
        By.cssSelector(selector), element -> assertThat(element.getText()).contains(expectedTexts));
  }

  Browser withVisibleElement(By locator, Consumer<WebElement> action) {
    await()
        .atMost(TestHttpClient.TIMEOUT)
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(() -> {
          var visibleElement =
              driver.findElements(locator).stream().filter(WebElement::isDisplayed).findFirst();
          assertThat(visibleElement).as("%s on %s", locator, driver.getCurrentUrl()).isPresent();
          action.accept(visibleElement.orElseThrow());
        });
    return this;
  }

  /** Returns the script errors and content security policy violations since the last call. */
  List<String> drainErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("the server responded with a status of 4"))
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static Optional<File> findExecutable(String program) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv("PATH"))
        .map(directory -> new File(directory, program))
        .filter(File::canExecute)
        .findFirst();
  }
}
