// Adds an order: node add-order.js ID NAME. Sending it twice is harmless.
import { producer, sendEvent } from "./kafka.js";

const [orderId, name] = process.argv.slice(2);
await producer.connect();
await sendEvent({ type: "order.add", orderId, workflow: "greeting", variables: { name } });
await producer.disconnect();
