asyncapi: 3.0.0
info:
  title: Orderflow
  version: 0.1.0
  description: The public topics, as Orderflow sees them. messages.md explains them. The prefix `orderflow.` is a setting.
defaultContentType: application/json

servers:
  dev: {host: "127.0.0.1:9092", protocol: kafka}

channels:
  orderEvents:
    address: orderflow.order-events
    messages:
      orderEvent: {payload: {$ref: "#/components/schemas/OrderEvent"}}
  jobs:
    address: orderflow.jobs.{queue}
    parameters:
      queue: {description: "The job's name, unless its step gives a `queue`."}
    messages:
      jobRequest: {headers: {$ref: "#/components/schemas/Headers"}, payload: {$ref: "#/components/schemas/JobRequest"}}
  jobCancellations:
    address: orderflow.job-cancellations
    messages:
      jobCancellation: {headers: {$ref: "#/components/schemas/Headers"}, payload: {$ref: "#/components/schemas/JobCancellation"}}
  transitions:
    address: orderflow.transitions
    messages:
      transition: {headers: {$ref: "#/components/schemas/Headers"}, payload: {$ref: "#/components/schemas/Transition"}}
  rejections:
    address: orderflow.rejections
    messages:
      rejection: {headers: {$ref: "#/components/schemas/Headers"}, payload: {$ref: "#/components/schemas/Rejection"}}
  alerts:
    address: orderflow.latecomers.alerts
    messages:
      alert: {headers: {$ref: "#/components/schemas/Headers"}, payload: {$ref: "#/components/schemas/Alert"}}
  deletions:
    address: orderflow.latecomers.deletions
    messages:
      deletion: {headers: {$ref: "#/components/schemas/Headers"}, payload: {$ref: "#/components/schemas/Latecomer"}}

operations:
  takeEvent: {action: receive, channel: {$ref: "#/channels/orderEvents"}}
  requestJob: {action: send, channel: {$ref: "#/channels/jobs"}}
  cancelJob: {action: send, channel: {$ref: "#/channels/jobCancellations"}}
  reportTransition: {action: send, channel: {$ref: "#/channels/transitions"}}
  rejectEvent: {action: send, channel: {$ref: "#/channels/rejections"}}
  raiseAlert: {action: send, channel: {$ref: "#/channels/alerts"}}
  reportDeletion: {action: send, channel: {$ref: "#/channels/deletions"}}

components:
  schemas:
    Headers:
      type: object
      properties:
        type: {type: string, description: The `type` of the payload.}
    Id: {type: [string, number], minLength: 1, description: A number stands for its text. At most 256 characters by default.}
    Instant: {type: string, format: date-time}
    Error:
      type: object
      required: [code, message]
      properties: {code: {type: string}, message: {type: string}}

    OrderEvent:
      oneOf:
        - $ref: "#/components/schemas/AddOrder"
        - $ref: "#/components/schemas/CompleteJob"
        - $ref: "#/components/schemas/FailJob"
        - $ref: "#/components/schemas/HeartbeatJob"
        - $ref: "#/components/schemas/ClaimOrReleaseTask"
        - $ref: "#/components/schemas/CompleteTask"
        - $ref: "#/components/schemas/SignalOrder"
        - $ref: "#/components/schemas/SuspendOrResumeOrder"
        - $ref: "#/components/schemas/CancelOrder"
        - $ref: "#/components/schemas/DeleteOrder"
        - $ref: "#/components/schemas/StopOrUnstopJob"
        - $ref: "#/components/schemas/RedeliverQueue"
        - $ref: "#/components/schemas/AcceptGaps"
    AddOrder:
      type: object
      additionalProperties: false
      required: [type, orderId, workflow]
      properties:
        type: {enum: [order.add]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
        workflow: {$ref: "#/components/schemas/Id"}
        variables: {type: object}
        scheduledFor: {$ref: "#/components/schemas/Instant"}
        run: {$ref: "#/components/schemas/Id"}
    CompleteJob:
      type: object
      additionalProperties: false
      required: [type, orderId, jobId]
      properties:
        type: {enum: [job.complete]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
        jobId: {$ref: "#/components/schemas/Id"}
        variables: {type: object}
        startedAt: {$ref: "#/components/schemas/Instant"}
        worker: {$ref: "#/components/schemas/Id"}
        log: {type: string, description: The last 16 KiB are kept.}
    FailJob:
      type: object
      additionalProperties: false
      required: [type, orderId, jobId, message]
      properties:
        type: {enum: [job.fail]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
        jobId: {$ref: "#/components/schemas/Id"}
        message: {type: string}
        code: {$ref: "#/components/schemas/Id"}
        retry: {type: boolean, default: true}
        retryAfter: {type: string, description: "A duration, such as 30s or PT1H30M."}
        startedAt: {$ref: "#/components/schemas/Instant"}
        worker: {$ref: "#/components/schemas/Id"}
        log: {type: string, description: The last 16 KiB are kept.}
    HeartbeatJob:
      type: object
      additionalProperties: false
      required: [type, orderId, jobId]
      properties:
        type: {enum: [job.heartbeat]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
        jobId: {$ref: "#/components/schemas/Id"}
        startedAt: {$ref: "#/components/schemas/Instant"}
        worker: {$ref: "#/components/schemas/Id"}
    ClaimOrReleaseTask:
      type: object
      additionalProperties: false
      required: [type, orderId, taskId, user]
      properties:
        type: {enum: [task.claim, task.release]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
        taskId: {$ref: "#/components/schemas/Id"}
        user: {$ref: "#/components/schemas/Id"}
    CompleteTask:
      type: object
      additionalProperties: false
      required: [type, orderId, taskId, user]
      properties:
        type: {enum: [task.complete]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
        taskId: {$ref: "#/components/schemas/Id"}
        user: {$ref: "#/components/schemas/Id"}
        variables: {type: object}
    SignalOrder:
      type: object
      additionalProperties: false
      required: [type, orderId, name]
      properties:
        type: {enum: [order.signal]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
        name: {$ref: "#/components/schemas/Id"}
        variables: {type: object}
    SuspendOrResumeOrder:
      type: object
      additionalProperties: false
      required: [type, orderId]
      properties:
        type: {enum: [order.suspend, order.resume]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
    CancelOrder:
      type: object
      additionalProperties: false
      required: [type, orderId]
      properties:
        type: {enum: [order.cancel]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
        reason: {type: string}
        force: {type: boolean, default: false}
    DeleteOrder:
      type: object
      additionalProperties: false
      required: [type, orderId]
      properties:
        type: {enum: [order.delete]}
        orderId: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
        reason: {type: string}
        runId: {$ref: "#/components/schemas/Id"}
        expectedSeq: {type: integer}
        force: {type: boolean, default: false}
    StopOrUnstopJob:
      type: object
      additionalProperties: false
      required: [type, job]
      properties:
        type: {enum: [job.stop, job.unstop]}
        job: {$ref: "#/components/schemas/Id"}
        eventId: {$ref: "#/components/schemas/Id"}
    RedeliverQueue:
      type: object
      additionalProperties: false
      required: [type, queue]
      properties:
        type: {enum: [queue.redeliver]}
        queue: {$ref: "#/components/schemas/Id"}
        partition: {type: integer, description: Only the requests of this partition of the queue's topic.}
        eventId: {$ref: "#/components/schemas/Id"}
    AcceptGaps:
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: {enum: [gaps.accept]}
        eventId: {$ref: "#/components/schemas/Id"}

    JobRequest:
      type: object
      required: [type, jobId, idempotencyKey, orderId, runId, workflow, step, job, attempt]
      properties:
        type: {enum: [job.requested]}
        jobId: {type: string}
        idempotencyKey: {type: string}
        orderId: {type: string}
        runId: {type: string}
        workflow: {type: string}
        step: {type: string}
        job: {type: string}
        attempt: {type: integer}
        deadline: {$ref: "#/components/schemas/Instant"}
        variables: {type: object}
        input: {description: Any JSON value.}
    JobCancellation:
      type: object
      required: [type, orderId, jobId, job, queue, reason]
      properties:
        type: {enum: [job.cancelled]}
        orderId: {type: string}
        jobId: {type: string}
        job: {type: string}
        queue: {type: string}
        reason: {type: string, examples: [cancel, delete, timeout, cancel-rest, failure]}

    Transition:
      oneOf:
        - $ref: "#/components/schemas/OrderTransition"
        - $ref: "#/components/schemas/StepTransition"
        - $ref: "#/components/schemas/JobTransition"
        - $ref: "#/components/schemas/RecoveryTransition"
    OrderTransition:
      type: object
      required: [type, orderId, runId, seq, workflow, version, at]
      properties:
        type: {enum: [order.scheduled, order.started, order.suspended, order.resumed, order.signalled, order.terminating, order.completed, order.failed, order.cancelled, order.deleted]}
        orderId: {type: string}
        runId: {type: string}
        seq: {type: integer, minimum: 1}
        workflow: {type: string}
        version: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        eventId: {type: string}
        planDay: {type: string, format: date}
        scheduledFor: {$ref: "#/components/schemas/Instant"}
        durationMs: {type: integer}
        error: {$ref: "#/components/schemas/Error"}
        reason: {type: string}
        name: {type: string}
        parentOrderId: {type: string}
        variables: {type: object}
    StepTransition:
      type: object
      required: [type, orderId, runId, seq, workflow, version, at, step, kind, stepNo]
      properties:
        type: {enum: [step.waiting, step.started, step.activated, step.completed, step.failed, step.cancelled, step.skipped, task.claimed, task.released]}
        orderId: {type: string}
        runId: {type: string}
        seq: {type: integer, minimum: 1}
        workflow: {type: string}
        version: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        eventId: {type: string}
        step: {type: string}
        kind: {type: string}
        stepNo: {type: integer}
        job: {type: string}
        attempt: {type: integer}
        index: {type: integer}
        groupKey: {type: string}
        durationMs: {type: integer}
        error: {$ref: "#/components/schemas/Error"}
        reason: {enum: [group, sync, stopped-job, retry]}
        "on": {type: string}
        session: {type: string}
        needs: {type: object, additionalProperties: {type: integer}}
        taskId: {type: string}
        label: {type: string}
        role: {type: string}
        agent: {type: string}
        user: {type: string}
        data: {description: Any JSON value.}
        fields: {type: array, items: {type: object, required: [name, type, required]}}
        variables: {type: object}
        startedAt: {$ref: "#/components/schemas/Instant"}
        worker: {type: string}
        log: {type: string}
    JobTransition:
      type: object
      required: [type, job, at]
      properties:
        type: {enum: [job.stopped, job.unstopped]}
        job: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        eventId: {type: string}
    RecoveryTransition:
      type: object
      required: [type, at]
      properties:
        type: {enum: [queue.redelivered, gaps.accepted]}
        queue: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        eventId: {type: string}

    Rejection:
      type: object
      required: [type, code, message, at, source]
      properties:
        type: {enum: [event.rejected]}
        code: {enum: [malformed, unknown-type, unknown-workflow, unknown-order, invalid-variables, wrong-state, not-allowed, too-large, duplicate-order, order-id-in-use, stale-job, duplicate-event, internal-error]}
        message: {type: string}
        orderId: {type: string}
        eventId: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        source: {type: object, required: [topic, partition, offset]}
        original: {type: string}
        truncated: {type: boolean}

    Alert:
      oneOf:
        - $ref: "#/components/schemas/Latecomer"
        - $ref: "#/components/schemas/Resolved"
    Latecomer:
      type: object
      required: [type, at, orderId, runId, workflow, check, startedAt, planDay, lifetimeMs, samples, excessMs, pastPlanDay, suspended, waitingAt]
      properties:
        type: {enum: [latecomer.detected, latecomer.deleted]}
        at: {$ref: "#/components/schemas/Instant"}
        orderId: {type: string}
        runId: {type: string}
        workflow: {type: string}
        check: {type: string}
        startedAt: {$ref: "#/components/schemas/Instant"}
        planDay: {type: string, format: date}
        lifetimeMs: {type: integer}
        averageMs: {type: integer}
        samples: {type: integer}
        excessMs: {type: integer}
        excessPercent: {type: integer}
        pastPlanDay: {type: boolean}
        suspended: {type: boolean}
        waitingAt: {type: array, items: {type: object, required: [reason], properties: {step: {type: string}, reason: {type: string}, "on": {type: string}}}}
    Resolved:
      type: object
      required: [type, at, orderId, runId, workflow, check, outcome]
      properties:
        type: {enum: [latecomer.resolved]}
        at: {$ref: "#/components/schemas/Instant"}
        orderId: {type: string}
        runId: {type: string}
        workflow: {type: string}
        check: {type: string}
        outcome: {enum: [completed, failed, cancelled, deleted]}
