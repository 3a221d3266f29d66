// The Kafka client that the example programs share.
import { Kafka, Partitioners, logLevel } from "kafkajs";

export const kafka = new Kafka({
  brokers: (process.env.ORDERFLOW_KAFKA ?? "127.0.0.1:9092").split(","),
  logLevel: logLevel.WARN,
});

export const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });

/** Sends an order event, and resolves when Kafka has stored it. */
export function sendEvent(event) {
  return producer.send({
    topic: "orderflow.order-events",
    messages: [{ key: event.orderId, value: JSON.stringify(event) }],
  });
}

/** Returns the message in a record's value, or undefined if it is not a job message of that type. */
export function parseJobMessage(value, expectedType) {
  try {
    const message = JSON.parse(value);
    return message.type === expectedType && message.orderId && message.jobId ? message : undefined;
  } catch {
    return undefined;
  }
}
