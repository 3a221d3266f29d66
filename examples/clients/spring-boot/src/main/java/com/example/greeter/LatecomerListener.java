package com.example.greeter;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Logs a line for each latecomer, with plain spring-kafka. */
@Component
class LatecomerListener {
  private static final Logger LOG = LoggerFactory.getLogger(LatecomerListener.class);

  @KafkaListener(topics = "orderflow.latecomers.alerts", groupId = "on-call")
  void logAlert(String json) {
    JsonNode alert = JsonMapper.shared().readTree(json);
    if (alert.path("type").asString().equals("latecomer.detected")) {
      LOG.warn("Order {} is {} ms late", alert.get("orderId"), alert.get("excessMs"));
    }
  }
}
