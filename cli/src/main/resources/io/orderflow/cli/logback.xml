<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss'Z',UTC} %replace(%msg){'\p{Cc}', ' '}%n%nopex</pattern>
      <charset>UTF-8</charset>
    </encoder>
  </appender>
  <!-- These repeat, several times a second, that a queue does not exist yet. -->
  <logger name="org.apache.kafka.clients.NetworkClient" level="ERROR"/>
  <logger name="org.apache.kafka.clients.consumer.internals.ConsumerCoordinator" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
