package io.orderflow.cli.dev;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.FileSize;
import io.orderflow.cli.terminal.TerminalEscaper;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;
import org.springframework.boot.logging.LoggingSystem;

/**
 * Configures the JVM's logging: all events go to a file, and warnings and selected INFO messages
 * also go to the terminal.
 */
final class DevLogAppender extends AppenderBase<ILoggingEvent> implements AutoCloseable {
  private static final List<String> ORDERFLOW_LOGGERS = List.of("io.orderflow", "orderflow");
  private static final List<String> BROKER_LOGGERS = List.of("kafka", "org.apache.kafka");

  /**
   * The loggers whose INFO messages reach the terminal: workflow deployments and the latecomer
   * list.
   */
  private static final List<String> TERMINAL_INFO_LOGGERS =
      List.of("io.orderflow.engine.deployment", "orderflow.latecomers");

  private final Consumer<String> messageSink;
  private final FirstErrorAppender brokerErrors = new FirstErrorAppender();

  /** {@code levels} maps logger names to levels, as in {@code logging.level}. */
  DevLogAppender(Path file, Map<String, String> levels, Consumer<String> messageSink) {
    this.messageSink = messageSink;
    // Otherwise the three services would each reset the shared logger context, concurrently.
    System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    var loggerContext = (LoggerContext) LoggerFactory.getILoggerFactory();
    loggerContext.reset();
    loggerContext.getLogger("root").setLevel(Level.WARN);
    ORDERFLOW_LOGGERS.forEach(name -> loggerContext.getLogger(name).setLevel(Level.INFO));
    levels.forEach(
        (logger, level) -> loggerContext.getLogger(logger).setLevel(Level.toLevel(level)));
    loggerContext.getLogger("root").addAppender(createFileAppender(loggerContext, file));
    brokerErrors.setContext(loggerContext);
    brokerErrors.start();
    BROKER_LOGGERS.forEach(name -> loggerContext.getLogger(name).addAppender(brokerErrors));
    setContext(loggerContext);
    start();
    ORDERFLOW_LOGGERS.forEach(name -> loggerContext.getLogger(name).addAppender(this));
  }

  @Override
  protected void append(ILoggingEvent event) {
    boolean isTerminalInfo =
        event.getLevel().equals(Level.INFO)
            && TERMINAL_INFO_LOGGERS.stream().anyMatch(event.getLoggerName()::startsWith);
    if (isTerminalInfo || event.getLevel().isGreaterOrEqual(Level.WARN)) {
      String cause =
          event.getThrowableProxy() == null
              ? ""
              : " (" + event.getThrowableProxy().getMessage() + ")";
      messageSink.accept(TerminalEscaper.escapeLines(event.getFormattedMessage() + cause));
    }
  }

  /** Returns the error that most likely stopped the broker. */
  String formatBrokerError() {
    return brokerErrors.formatError();
  }

  /** Stops forwarding messages to the terminal. Logging to the file continues. */
  @Override
  public void close() {
    ORDERFLOW_LOGGERS.forEach(
        name -> ((LoggerContext) getContext()).getLogger(name).detachAppender(this));
  }

  private static RollingFileAppender<ILoggingEvent> createFileAppender(
      LoggerContext loggerContext, Path file) {
    var encoder = new PatternLayoutEncoder();
    encoder.setContext(loggerContext);
    encoder.setCharset(UTF_8);
    encoder.setPattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level [%thread] %logger{40}: %msg%n");
    encoder.start();
    var appender = new RollingFileAppender<ILoggingEvent>();
    appender.setContext(loggerContext);
    appender.setFile(file.toString());
    appender.setEncoder(encoder);
    var rollingPolicy = new FixedWindowRollingPolicy();
    rollingPolicy.setContext(loggerContext);
    rollingPolicy.setParent(appender);
    rollingPolicy.setFileNamePattern(file.toString().replaceAll("[()%]", "\\\\$0") + ".%i");
    rollingPolicy.setMaxIndex(2);
    rollingPolicy.start();
    var triggeringPolicy = new SizeBasedTriggeringPolicy<ILoggingEvent>();
    triggeringPolicy.setContext(loggerContext);
    triggeringPolicy.setMaxFileSize(FileSize.valueOf("20MB"));
    triggeringPolicy.start();
    appender.setRollingPolicy(rollingPolicy);
    appender.setTriggeringPolicy(triggeringPolicy);
    appender.start();
    return appender;
  }
}
