# One image for each service: docker build --build-arg SERVICE=engine-service .
FROM maven:3.10-eclipse-temurin-25 AS build
# The build starts PostgreSQL to generate code, and PostgreSQL does not run as root.
RUN useradd --create-home --uid 10001 builder
USER builder
ENV MAVEN_CONFIG=/home/builder/.m2
COPY --chown=builder . /home/builder/orderflow
WORKDIR /home/builder/orderflow
RUN mvn -B -ntp -Dquick -Dmaven.test.skip=true -pl engine-service,latecomer-service,report-service -am package

FROM eclipse-temurin:25-jre
RUN apt-get update \
 && apt-get install -y --no-install-recommends curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 orderflow \
 && install -d -o orderflow /var/lib/orderflow
ARG SERVICE
COPY --from=build /home/builder/orderflow/${SERVICE}/target/${SERVICE}-*-exec.jar /opt/orderflow/service.jar
USER orderflow
WORKDIR /var/lib/orderflow
ENTRYPOINT ["java", "-XX:+ExitOnOutOfMemoryError", "--sun-misc-unsafe-memory-access=allow", "-jar", "/opt/orderflow/service.jar"]
