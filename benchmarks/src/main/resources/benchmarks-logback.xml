<configuration>
  <appender name="errors" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder><pattern>%logger{0}: %msg%n</pattern></encoder>
  </appender>
  <root level="error"><appender-ref ref="errors"/></root>
</configuration>
