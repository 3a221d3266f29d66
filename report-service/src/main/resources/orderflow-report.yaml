server.port: 8080
orderflow.report.latecomer-url: http://127.0.0.1:8082
# The console must stay reachable after a gap, because it shows the gap and accepts it.
management.endpoint.health.group.readiness.exclude: transitionGaps
spring:
  datasource.hikari:
    pool-name: report
    minimum-idle: 2
    connection-timeout: 5000
    data-source-properties: {tcpKeepAlive: true, ApplicationName: orderflow-report}
  jooq.sql-dialect: postgres
  flyway:
    locations: classpath:db/report
    table: orderflow_migrations
    connect-retries: 60
    connect-retries-interval: 2s
    # The schema may hold the tables of other applications.
    baseline-on-migrate: true
    baseline-version: "0"
springdoc:
  api-docs: {enabled: true, path: /api/openapi.json}
  paths-to-match: /api/**
  default-produces-media-type: application/json
  # Several records are called Row.
  use-fqn: true
  override-with-generic-response: false
logging.level:
  com.zaxxer.hikari: warn
  org.flywaydb: warn
  org.jooq: warn
