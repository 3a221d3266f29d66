package io.orderflow.engine.worker.sql;

import java.util.List;

/** JDBC text that is ready to prepare, with one parameter for each {@code ?} marker. */
record SqlCommand(String sql, List<Parameter> parameters) {}
