package io.orderflow.benchmarks.harness;

/** A running Orderflow installation with default settings. */
public interface Installation extends AutoCloseable {
  String getBootstrapServers();

  /** Returns the JDBC URL, including the user and password. */
  String getJdbcUrl();

  String getBaseUrl();

  @Override
  void close();
}
