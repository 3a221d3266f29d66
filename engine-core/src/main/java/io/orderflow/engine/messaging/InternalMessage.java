package io.orderflow.engine.messaging;

import com.fasterxml.jackson.annotation.JsonTypeInfo;

/**
 * A message between engine components, either sent immediately or stored as the payload of a timer.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_ARRAY)
public interface InternalMessage {}
