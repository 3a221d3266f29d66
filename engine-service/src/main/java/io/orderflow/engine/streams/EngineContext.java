package io.orderflow.engine.streams;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.engine.deployment.WorkflowRepository;
import io.orderflow.engine.partition.PartitionConfig;
import io.orderflow.engine.topics.TopicMonitor;

/** The dependencies shared by all stream tasks of one instance. */
record EngineContext(
    TopicNames topics,
    int partitionCount,
    PartitionConfig partitionConfig,
    WorkflowRepository workflowRepository,
    EngineMonitor monitor,
    TopicMonitor topicMonitor) {}
