package io.orderflow.client;

/** Identifies one attempt of a job, whichever record requests or cancels it. */
record JobKey(String orderId, String jobId) {}
