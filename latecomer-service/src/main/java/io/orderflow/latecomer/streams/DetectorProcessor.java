package io.orderflow.latecomer.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.common.message.TransitionType;
import io.orderflow.latecomer.detector.AppliedOffset;
import io.orderflow.latecomer.detector.LatecomerDetector;
import io.orderflow.platform.kafka.PreCommitHookStore;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Passes the records of one partition to its {@code LatecomerDetector}. */
// Kafka Streams calls init first, and again with fresh stores after a task has failed.
@SuppressWarnings("NullAway.Init")
final class DetectorProcessor implements Processor<String, byte[], String, byte[]> {
  private static final Duration QUERY_INTERVAL = Duration.ofMillis(50);
  private static final Duration PUBLISH_INTERVAL = Duration.ofSeconds(1);

  /** Below this rate, committing every second is cheap and makes alerts visible sooner. */
  private static final int LOW_LOAD_RECORDS_PER_SECOND = 1000;

  private final TopicNames topics;
  private final String progressTopic;
  private final UnaryOperator<String> topicIdLookup;
  private final OffsetGapHealthIndicator offsetGap;
  private final LatecomerDetector.Config config;
  private final LocalPartitionRegistry partitionRegistry;
  private final Function<ProcessorContext<String, byte[]>, StreamsDetectorContext> contextFactory;
  private final Set<String> publishedGapKeys = new HashSet<>();
  private ProcessorContext<String, byte[]> context;

  private StreamsDetectorContext detectorContext;
  private LatecomerDetector detector;
  private AppliedOffset transitionsOffset;
  private AppliedOffset progressOffset;
  private LocalPartitionRegistry.@Nullable QueryQueue queryQueue;
  private int recordsThisSecond;
  private List<Cancellable> punctuators = List.of();

  DetectorProcessor(
      TopicNames topics,
      UnaryOperator<String> topicIdLookup,
      OffsetGapHealthIndicator offsetGap,
      LatecomerDetector.Config config,
      LocalPartitionRegistry partitionRegistry,
      Function<ProcessorContext<String, byte[]>, StreamsDetectorContext> contextFactory) {
    this.topics = topics;
    this.progressTopic = topics.getProgressTopic();
    this.topicIdLookup = topicIdLookup;
    this.offsetGap = offsetGap;
    this.config = config;
    this.partitionRegistry = partitionRegistry;
    this.contextFactory = contextFactory;
  }

  @Override
  public void init(ProcessorContext<String, byte[]> context) {
    this.context = context;
    detectorContext = contextFactory.apply(context);
    detector = new LatecomerDetector(detectorContext, config);
    publishedGapKeys.clear();
    String transitionsTopic = topics.getTransitionsTopic();
    transitionsOffset =
        loadOffset(
            transitionsTopic,
            () -> offsetGap.reportReplacedTopic(topicIdLookup.apply(transitionsTopic)));
    progressOffset = loadOffset(progressTopic, () -> {});
    offsetGap.checkAppliedOffset(context.taskId().partition(), transitionsOffset.getOffset());
    context
        .<PreCommitHookStore>getStateStore(PreCommitHookStore.STORE_NAME)
        .registerHook(this::saveState);
    LocalPartitionRegistry.QueryQueue newQueue =
        partitionRegistry.registerPartition(context.taskId().partition());
    queryQueue = newQueue;
    punctuators =
        List.of(
            context.schedule(
                QUERY_INTERVAL,
                PunctuationType.WALL_CLOCK_TIME,
                _ -> newQueue.processNextQuery(detector)),
            context.schedule(
                PUBLISH_INTERVAL, PunctuationType.WALL_CLOCK_TIME, _ -> publishDurations()));
  }

  @Override
  public void process(Record<String, byte[]> record) {
    recordsThisSecond++;
    RecordMetadata source = context.recordMetadata().orElseThrow();
    boolean isProgress = source.topic().equals(progressTopic);
    if (!(isProgress ? progressOffset : transitionsOffset).tryAdvance(source.offset())) {
      return;
    }
    if (record.value() == null || (!isProgress && record.key() == null)) {
      detectorContext.reportInvalidRecord(
          "Offset %d of %s-%d has no key or no value."
              .formatted(source.offset(), source.topic(), source.partition()));
    } else if (isProgress) {
      detector.processWatermarkJson(record.value());
    } else {
      TransitionType type = getTransitionType(record);
      if (type == TransitionType.GAPS_ACCEPTED) {
        publishAcceptance(record.value());
      } else if (type != null) {
        if (offsetGap.hasAnyGap()) {
          detector.expectStaleRuns();
        }
        detector.processTransition(record.key(), type, record.timestamp(), record.value());
      }
    }
  }

  @Override
  public void close() {
    // Kafka Streams 4.4.0 keeps the punctuators of a task that it revives (KAFKA-21847).
    punctuators.forEach(Cancellable::cancel);
    if (queryQueue != null) {
      partitionRegistry.unregisterPartition(context.taskId().partition(), queryQueue);
      queryQueue = null;
    }
  }

  private AppliedOffset loadOffset(String topic, Runnable onTopicReplaced) {
    return new AppliedOffset(
        detectorContext, topic, () -> topicIdLookup.apply(topic), onTopicReplaced);
  }

  private void publishAcceptance(byte[] json) {
    try {
      Transition transition = TransitionCodec.decode(json);
      if (transition != null && transition.type() == TransitionType.GAPS_ACCEPTED) {
        detectorContext.publishGapRecord(GapRecord.createAcceptance(transition.at()));
      }
    } catch (IllegalArgumentException e) {
      detectorContext.reportInvalidRecord("Not a gaps.accepted transition: " + e.getMessage());
    }
  }

  private void publishGaps() {
    for (GapRecord gap : offsetGap.getUnpublishedGaps()) {
      if (publishedGapKeys.add(gap.key())) {
        detectorContext.publishGapRecord(gap);
      }
    }
  }

  private void saveState() {
    // A gap cannot be detected again after a commit past it, so it is part of that commit.
    publishGaps();
    detector.flush();
    transitionsOffset.save();
    progressOffset.save();
  }

  private void publishDurations() {
    detector.publishDurations();
    publishGaps();
    if (detectorContext.getAndResetHasOutput() && recordsThisSecond < LOW_LOAD_RECORDS_PER_SECOND) {
      context.commit();
    }
    recordsThisSecond = 0;
  }

  private static @Nullable TransitionType getTransitionType(Record<String, byte[]> record) {
    Header typeHeader = record.headers().lastHeader(TopicNames.TYPE_HEADER);
    return (typeHeader == null || typeHeader.value() == null)
        ? null
        : TransitionType.of(new String(typeHeader.value(), UTF_8));
  }
}
