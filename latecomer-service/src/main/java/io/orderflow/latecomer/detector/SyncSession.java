package io.orderflow.latecomer.detector;

import java.util.Map;

/**
 * One session of a sync point.
 *
 * @param needs the number of orders of each workflow that a match requires
 */
public record SyncSession(String name, String session, Map<String, Integer> needs) {}
