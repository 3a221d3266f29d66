"""A worker for the job 'greet'. Replace greet() with your own work."""

import json
import os
import signal
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait

from confluent_kafka import Consumer, KafkaException

from cancellations import CancellationReader
from orderflow_kafka import KAFKA_CONFIG, parse_job_message, send_event

QUEUE = os.environ.get("ORDERFLOW_QUEUE", "greet")
HEARTBEAT_INTERVAL_SECONDS = 3
MAX_JOB_DURATION_MS = 24 * 60 * 60 * 1000
MAX_RESULT_BYTES = 990_000


def greet(variables, cancelled):
    """Return the result variables. Long work checks the threading.Event `cancelled`."""
    if not variables["name"].strip():
        raise ValueError("name must not be blank.")
    if cancelled.wait(variables.get("delaySeconds", 0)):
        raise CancelledError()
    return {"greeting": f"Hello, {variables['name']}"}


def run_job(request, cancelled):
    """Run one job, and return its job.complete or job.fail event."""
    ids = {"orderId": request["orderId"], "jobId": request["jobId"]}
    order_text = json.dumps(request["orderId"])
    try:
        if cancelled.is_set():
            raise CancelledError()
        print(f"Started the job of order {order_text}.", flush=True)
        result = {"type": "job.complete", **ids, "variables": greet(request["variables"], cancelled)}
        # Kafka would reject a larger result on every delivery, which would block the partition.
        if len(json.dumps(result, allow_nan=False)) > MAX_RESULT_BYTES:
            raise ValueError(f"The result has more than {MAX_RESULT_BYTES} bytes.")
        return result
    except Exception as error:
        code = "cancelled" if cancelled.is_set() else "worker-error"
        print(f"The job of order {order_text} failed with {code}.", flush=True)
        return {"type": "job.fail", **ids, "code": code, "message": repr(error)[:2000]}


def handle_request(request, executor, cancellations):
    """Run the job on another thread, while this one sends heartbeats and reads cancellations."""
    cancelled = threading.Event()
    if cancellations.is_cancelled(request["jobId"]):
        cancelled.set()
    future = executor.submit(run_job, request, cancelled)
    last_heartbeat_time = time.monotonic()
    while not wait([future], timeout=0.2).done:
        if cancellations.is_cancelled(request["jobId"]):
            cancelled.set()
        if time.monotonic() - last_heartbeat_time >= HEARTBEAT_INTERVAL_SECONDS:
            send_event({"type": "job.heartbeat", "orderId": request["orderId"], "jobId": request["jobId"]})
            last_heartbeat_time = time.monotonic()
    send_event(future.result())


def main():
    cancellations = CancellationReader(QUEUE)
    stopping = threading.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: stopping.set())
    consumer = Consumer(
        KAFKA_CONFIG
        | {
            "group.id": f"{QUEUE}-workers",
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "session.timeout.ms": 10_000,
            # librdkafka sends the group heartbeats in the background for this long after a poll. A
            # rebalance waits for the running job, instead of giving it to another worker.
            "max.poll.interval.ms": MAX_JOB_DURATION_MS,
        }
    )
    consumer.subscribe([f"orderflow.jobs.{QUEUE}"])
    with ThreadPoolExecutor(max_workers=1) as executor:
        while not stopping.is_set():
            record = consumer.poll(1)
            if record is None:
                continue
            if record.error():
                print(f"Cannot read job requests: {record.error()}", flush=True)
                continue
            position = f"{record.topic()}-{record.partition()} at offset {record.offset()}"
            if request := parse_job_message(record.value(), "job.requested"):
                handle_request(request, executor, cancellations)
            else:
                print(f"Skipped {position}: not a job request.", flush=True)
            # Commits only after Kafka has stored the result, so a crash repeats a job and never loses one.
            try:
                consumer.commit(message=record, asynchronous=False)
            except KafkaException as error:
                print(f"Cannot commit {position}, so its job may run again: {error}", flush=True)
    consumer.close()


if __name__ == "__main__":
    main()
