# Orderflow on one host. docs/install.md shows how to write the four secrets into .env.
name: orderflow

x-service-environment: &service-environment
  SERVER_ADDRESS: 0.0.0.0
  SPRING_KAFKA_BOOTSTRAPSERVERS: kafka:19092
  ORDERFLOW_STATEDIR: /var/lib/orderflow/state
  ORDERFLOW_SECURITY_SERVICETOKEN: ${SERVICE_TOKEN:?set SERVICE_TOKEN in .env}

x-service: &service
  restart: unless-stopped
  stop_grace_period: 45s
  healthcheck:
    test: [CMD-SHELL, 'curl -fs "http://127.0.0.1:$$SERVER_PORT/actuator/health/readiness"']
    interval: 5s
    start_period: 2m

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: SERVICES
      KAFKA_LISTENERS: HOST://:9092,SERVICES://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,SERVICES://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,SERVICES:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # A single broker has no replica to fall back on after a power failure.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    ports: ["127.0.0.1:9092:9092"]
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s
      start_period: 1m

  postgres:
    image: postgres:17.12
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: orderflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    ports: ["127.0.0.1:5433:5432"]
    volumes: [postgres:/var/lib/postgresql/data]
    configs: [{source: workflows-database, target: /docker-entrypoint-initdb.d/workflows.sql}]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, orderflow]
      interval: 5s
      start_period: 1m

  mail:
    image: axllent/mailpit:v1.34
    restart: unless-stopped
    environment:
      MP_DATABASE: /data/mailpit.db
    ports: ["127.0.0.1:8025:8025"]
    volumes: [mail:/data]
    healthcheck:
      test: [CMD, /mailpit, readyz]
      interval: 5s

  engine:
    <<: *service
    build: {context: ., args: {SERVICE: engine-service}}
    environment:
      <<: *service-environment
      SERVER_PORT: 8081
      SPRING_MAIL_HOST: mail
      SPRING_MAIL_PORT: 1025
      ORDERFLOW_DATASOURCES_DEFAULT_URL: jdbc:postgresql://postgres:5432/workflows
      ORDERFLOW_DATASOURCES_DEFAULT_USERNAME: workflows
      ORDERFLOW_DATASOURCES_DEFAULT_PASSWORD: ${WORKFLOWS_PASSWORD:?set WORKFLOWS_PASSWORD in .env}
    volumes: [engine:/var/lib/orderflow]
    depends_on:
      kafka: {condition: service_healthy}
      postgres: {condition: service_healthy}
      mail: {condition: service_healthy}

  latecomer:
    <<: *service
    build: {context: ., args: {SERVICE: latecomer-service}}
    environment:
      <<: *service-environment
      SERVER_PORT: 8082
    volumes: [latecomer:/var/lib/orderflow]
    depends_on:
      kafka: {condition: service_healthy}

  report:
    <<: *service
    build: {context: ., args: {SERVICE: report-service}}
    environment:
      <<: *service-environment
      SERVER_PORT: 8080
      SPRING_DATASOURCE_URL: jdbc:postgresql://postgres:5432/orderflow
      SPRING_DATASOURCE_USERNAME: orderflow
      SPRING_DATASOURCE_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      ORDERFLOW_REPORT_LATECOMERURL: http://latecomer:8082
      ORDERFLOW_SECURITY_USERS_0_NAME: operator
      ORDERFLOW_SECURITY_USERS_0_PASSWORD: ${OPERATOR_PASSWORD:?set OPERATOR_PASSWORD in .env}
      ORDERFLOW_SECURITY_USERS_0_ROLES: operator
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      kafka: {condition: service_healthy}
      postgres: {condition: service_healthy}

configs:
  # The SQL steps of workflows get a database of their own, and a login that is not a superuser.
  workflows-database:
    content: |
      create role workflows login password '${WORKFLOWS_PASSWORD:?set WORKFLOWS_PASSWORD in .env}';
      create database workflows owner workflows;

volumes:
  kafka:
  postgres:
  mail:
  engine:
  latecomer:
