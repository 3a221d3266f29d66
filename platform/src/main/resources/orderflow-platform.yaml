# Defaults for all services. A service's own file and the operator's settings override them.
spring:
  main.banner-mode: "off"
  mvc.problemdetails.enabled: true
  # A slow client then holds only its connection, and no thread of a bounded pool.
  threads.virtual.enabled: true
  # No endpoint takes a form with PUT, PATCH or DELETE. Spring would read it whole,
  # before the login is checked.
  mvc.formcontent.filter.enabled: false
server:
  address: 127.0.0.1
  shutdown: graceful
  tomcat:
    # Also the time for a whole request body.
    connection-timeout: 30s
    keep-alive-timeout: 60s
  servlet.session:
    tracking-modes: cookie
    cookie:
      name: ${spring.application.name}
      same-site: lax
management:
  endpoints.web.exposure.include: health,prometheus
  metrics.use-global-registry: false
  endpoint.health:
    show-details: always
    probes.enabled: true
    # The liveness and readiness probes are public, so they show no details.
    group:
      liveness: {include: livenessState, show-details: never}
      readiness: {include: "*", show-details: never}
logging.level:
  org.apache.kafka: warn
  org.apache.catalina: warn
  org.springframework: warn
  # This logger would repeat the cause of a startup failure, wrapped in bean names.
  org.springframework.boot.web.server.servlet.context: error
