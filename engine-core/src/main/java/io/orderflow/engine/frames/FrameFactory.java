package io.orderflow.engine.frames;

import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Step;
import org.jspecify.annotations.Nullable;

/** Creates the frame that executes each kind of step. */
public final class FrameFactory {
  private FrameFactory() {}

  public static Frame<?> createFrame(
      Step step, long frameId, int childIndex, @Nullable Frame<?> parent, long scopeId) {
    Frame<?> frame =
        switch (step.action()) {
          case Action.Job _ -> new JobFrame();
          case Action.Task _ -> new TaskFrame();
          case Action.Assign _ -> new AssignFrame();
          case Action.If _ -> new IfFrame();
          case Action.Sequence _ -> new SequenceFrame();
          case Action.Parallel _ -> new ParallelFrame();
          case Action.ForEach _ -> new ForEachFrame();
          case Action.Repeat _ -> new RepeatFrame();
          case Action.Graph _ -> new GraphFrame();
          case Action.Group _ -> new GroupFrame();
          case Action.Sync _ -> new SyncFrame();
          case Action.Await _ -> new AwaitFrame();
          case Action.Sleep _ -> new SleepFrame();
          case Action.Call _ -> new CallFrame();
          case Action.AddOrder _ -> new AddOrderFrame();
          case Action.Try _ -> new TryFrame();
          case Action.Fail _ -> new FailFrame();
          case Action.Noop _ -> new NoopFrame();
        };
    frame.id = frameId;
    frame.childIndex = childIndex;
    frame.restoreLinks(step, parent, scopeId);
    return frame;
  }
}
