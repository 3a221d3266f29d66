// Follows the job cancellations of one queue.
import { randomUUID } from "node:crypto";
import { kafka, parseJobMessage } from "./kafka.js";

const TOPIC = "orderflow.job-cancellations";
const MAX_JOB_ID_COUNT = 100_000;

/**
 * Resolves when the existing cancellations have been read. The result's `jobIds` has the cancelled
 * jobs, and `onCancelled` is called with each jobId.
 */
export async function followCancellations(queue, onCancelled) {
  const admin = kafka.admin();
  const partitions = await admin.fetchTopicOffsets(TOPIC);
  await admin.disconnect();
  const unreadEndOffsets = new Map(
    partitions.filter(({ low, high }) => low !== high).map(({ partition, high }) => [partition, BigInt(high)]),
  );

  // Every worker needs every cancellation, so each has a group of its own, which commits nothing.
  const consumer = kafka.consumer({ groupId: `${queue}-cancellations-${randomUUID()}`, maxWaitTimeInMs: 1000 });
  const caughtUp = Promise.withResolvers();
  consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload: { partition, lastOffset } }) => {
    if (BigInt(lastOffset) + 1n >= unreadEndOffsets.get(partition)) unreadEndOffsets.delete(partition);
    if (unreadEndOffsets.size === 0) caughtUp.resolve();
  });

  const jobIds = new Set();
  await consumer.subscribe({ topics: [TOPIC], fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    eachMessage: async ({ message }) => {
      const cancellation = parseJobMessage(message.value, "job.cancelled");
      if (cancellation?.queue !== queue) return;
      jobIds.add(cancellation.jobId);
      if (jobIds.size > MAX_JOB_ID_COUNT) jobIds.delete(jobIds.values().next().value);
      onCancelled(cancellation.jobId);
    },
  });
  if (unreadEndOffsets.size > 0) await caughtUp.promise;
  return { jobIds, consumer };
}
