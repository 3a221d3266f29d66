"""Follows the job cancellations of one queue."""

from collections import OrderedDict

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition

from orderflow_kafka import KAFKA_CONFIG, parse_job_message

TOPIC = "orderflow.job-cancellations"
MAX_JOB_ID_COUNT = 100_000


class CancellationReader:
    """Reads every partition, because every worker needs every cancellation. It commits nothing."""

    def __init__(self, queue):
        """Return when the existing cancellations have been read."""
        self._queue = queue
        self._job_ids = OrderedDict()
        self._consumer = Consumer(
            KAFKA_CONFIG
            | {"group.id": f"{queue}-workers", "enable.auto.commit": False, "enable.partition.eof": True}
        )
        metadata = self._consumer.list_topics(TOPIC, timeout=30).topics[TOPIC]
        if metadata.error:
            raise KafkaException(metadata.error)
        self._unread_partitions = set(metadata.partitions)
        self._consumer.assign([TopicPartition(TOPIC, index, OFFSET_BEGINNING) for index in metadata.partitions])
        while self._unread_partitions:
            self._read_records(timeout=0.1)

    def is_cancelled(self, job_id):
        self._read_records(timeout=0)
        return job_id in self._job_ids

    def _read_records(self, timeout):
        while (record := self._consumer.poll(timeout)) is not None:
            if not record.error():
                self._add_cancellation(parse_job_message(record.value(), "job.cancelled"))
            elif record.error().code() == KafkaError._PARTITION_EOF:
                self._unread_partitions.discard(record.partition())
            else:
                print(f"Cannot read {TOPIC}: {record.error()}", flush=True)

    def _add_cancellation(self, cancellation):
        if cancellation and cancellation.get("queue") == self._queue:
            self._job_ids[cancellation["jobId"]] = None
            if len(self._job_ids) > MAX_JOB_ID_COUNT:
                self._job_ids.popitem(last=False)
