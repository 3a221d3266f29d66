"""The Kafka settings and helpers that the example programs share."""

import json
import os

from confluent_kafka import KafkaException, Producer

KAFKA_CONFIG = {"bootstrap.servers": os.environ.get("ORDERFLOW_KAFKA", "127.0.0.1:9092")}

_producer = Producer(KAFKA_CONFIG | {"partitioner": "murmur2_random", "enable.idempotence": True})


def send_event(event):
    """Send an order event, and return when Kafka has stored it."""
    errors = []
    _producer.produce(
        "orderflow.order-events",
        key=event["orderId"],
        value=json.dumps(event),
        on_delivery=lambda error, _: errors.append(error),
    )
    while not errors:
        _producer.poll(1)
    if errors[0]:
        raise KafkaException(errors[0])


def parse_job_message(value, expected_type):
    """Return the message in a record's value, or None if it is not a job message of that type."""
    try:
        message = json.loads(value)
        is_valid = message["type"] == expected_type and message["orderId"] and message["jobId"]
        return message if is_valid else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
