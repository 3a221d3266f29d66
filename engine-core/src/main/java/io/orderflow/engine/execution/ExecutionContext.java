package io.orderflow.engine.execution;

import io.orderflow.engine.frames.JobQueues;
import io.orderflow.engine.frames.StoppedJobStore;
import io.orderflow.engine.messaging.MessageSender;
import io.orderflow.engine.messaging.TimeSlice;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.timer.TimerService;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.engine.workflow.WorkflowProvider;

/** The partition services available to an order execution. */
public record ExecutionContext(
    CachingStateStore store,
    TimerService timerService,
    MessageSender messageSender,
    OutputPublisher outputPublisher,
    TimeSlice timeSlice,
    WorkflowProvider workflowProvider,
    StoppedJobStore stoppedJobStore,
    JobQueues jobQueues,
    OrderLimits limits) {}
