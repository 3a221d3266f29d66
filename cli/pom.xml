<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orderflow</groupId>
    <artifactId>orderflow</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cli</artifactId>
  <description>The orderflow command, the dev stack and the package.</description>

  <properties>
    <!-- Selects the package's PostgreSQL binaries. Unless it is set, only the build's own are resolved. -->
    <postgres.platform>*</postgres.platform>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.orderflow</groupId>
      <artifactId>embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>io.orderflow</groupId>
      <artifactId>engine-service</artifactId>
    </dependency>
    <dependency>
      <groupId>io.orderflow</groupId>
      <artifactId>latecomer-service</artifactId>
    </dependency>
    <dependency>
      <groupId>io.orderflow</groupId>
      <artifactId>report-service</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
      <version>1.14.1</version>
    </dependency>
    <dependency>
      <groupId>com.icegreen</groupId>
      <artifactId>greenmail</artifactId>
      <version>2.1.19</version>
      <exclusions>
        <exclusion>
          <groupId>junit</groupId>
          <artifactId>junit</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.orderflow</groupId>
      <artifactId>test-support</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>../examples/shop</directory>
        <targetPath>io/orderflow/cli/demo/shop</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/package/assembly.xml</descriptor>
              </descriptors>
              <finalName>orderflow</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
