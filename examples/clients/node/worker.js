// A worker for the job 'greet'. Replace greet() with your own work.
import { setTimeout as sleep } from "node:timers/promises";
import { followCancellations } from "./cancellations.js";
import { kafka, parseJobMessage, producer, sendEvent } from "./kafka.js";

const QUEUE = process.env.ORDERFLOW_QUEUE ?? "greet";
const HEARTBEAT_INTERVAL_MS = 3000;
const MAX_JOB_DURATION_MS = 24 * 60 * 60 * 1000;
const MAX_RESULT_BYTES = 1_000_000;

/** Returns the result variables. It must not block the event loop, which sends the heartbeats. */
async function greet({ name, delaySeconds = 0 }, signal) {
  if (name.trim() === "") throw new Error("name must not be blank.");
  await sleep(delaySeconds * 1000, undefined, { signal });
  return { greeting: `Hello, ${name}` };
}

/** Runs one job, and returns its job.complete or job.fail event. It never throws. */
async function runJob({ orderId, jobId, variables }, signal) {
  try {
    signal.throwIfAborted();
    console.log(`Started the job of order ${JSON.stringify(orderId)}.`);
    const result = { type: "job.complete", orderId, jobId, variables: await greet(variables, signal) };
    // Kafka would reject a larger result on every delivery, which would block the partition.
    if (Buffer.byteLength(JSON.stringify(result)) > MAX_RESULT_BYTES) {
      throw new Error(`The result has more than ${MAX_RESULT_BYTES} bytes.`);
    }
    return result;
  } catch (error) {
    const code = signal.aborted ? "cancelled" : "worker-error";
    console.log(`The job of order ${JSON.stringify(orderId)} failed with ${code}.`);
    return { type: "job.fail", orderId, jobId, code, message: String(error).slice(0, 2000) };
  }
}

async function handleRecord({ topic, partition, message, heartbeat }) {
  const request = parseJobMessage(message.value, "job.requested");
  if (request) {
    const { orderId, jobId } = request;
    const controller = new AbortController();
    runningJobs.set(jobId, controller);
    if (cancellations.jobIds.has(jobId)) controller.abort();
    const heartbeatTimer = setInterval(() => {
      // KafkaJS sends no group heartbeat while a handler runs. This one rejects during a
      // rebalance, but still renews the session.
      heartbeat().catch(() => {});
      sendEvent({ type: "job.heartbeat", orderId, jobId }).catch(console.error);
    }, HEARTBEAT_INTERVAL_MS);
    const result = await runJob(request, controller.signal);
    clearInterval(heartbeatTimer);
    runningJobs.delete(jobId);
    await sendEvent(result);
  } else {
    console.log(`Skipped ${topic}-${partition} at offset ${message.offset}: not a job request.`);
  }
  // Commits only after Kafka has stored the result, so a crash repeats a job and never loses one.
  await consumer.commitOffsets([{ topic, partition, offset: String(BigInt(message.offset) + 1n) }]);
}

const runningJobs = new Map();
await producer.connect();
const cancellations = await followCancellations(QUEUE, (jobId) => runningJobs.get(jobId)?.abort());
const consumer = kafka.consumer({
  groupId: `${QUEUE}-workers`,
  sessionTimeout: 10_000,
  heartbeatInterval: 1000,
  // A rebalance waits this long for a running job, instead of giving it to another worker.
  rebalanceTimeout: MAX_JOB_DURATION_MS,
  maxWaitTimeInMs: 1000,
});

for (const { on, events } of [consumer, cancellations.consumer]) {
  // KafkaJS has logged the error. Exit, so that the supervisor restarts the worker.
  on(events.CRASH, ({ payload }) => payload.restart || process.exit(1));
}
for (const signalName of ["SIGINT", "SIGTERM"]) {
  process.once(signalName, async () => {
    await consumer.disconnect(); // Waits for the running job.
    await Promise.all([cancellations.consumer.disconnect(), producer.disconnect()]);
  });
}

await consumer.subscribe({ topics: [`orderflow.jobs.${QUEUE}`], fromBeginning: true });
await consumer.run({ autoCommit: false, eachMessage: handleRecord });
