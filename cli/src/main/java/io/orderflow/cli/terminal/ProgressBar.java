package io.orderflow.cli.terminal;

import java.io.PrintWriter;

/** A progress bar that redraws in place on a terminal, and prints nothing to a pipe or a file. */
public final class ProgressBar {
  private static final int WIDTH = 30;

  private final PrintWriter err;
  private final long total;
  private final boolean visible;
  private long lastDrawnPercent = -1;

  public ProgressBar(PrintWriter err, long total) {
    this.err = err;
    this.total = total;
    // Java cannot detect whether standard error is a terminal, so the launcher sets this property.
    this.visible = Boolean.getBoolean("orderflow-terminal");
  }

  public void updateProgress(long completedCount) {
    long percent = 100 * completedCount / total;
    if (visible && percent != lastDrawnPercent) {
      int filledWidth = (int) (WIDTH * completedCount / total);
      err.printf(
          "\r[%s%s] %3d%%  %d/%d",
          "#".repeat(filledWidth), "-".repeat(WIDTH - filledWidth), percent, completedCount, total);
      err.flush();
      lastDrawnPercent = percent;
    }
  }

  /** Erases the bar, so that other output can use the line. */
  public void clear() {
    if (lastDrawnPercent >= 0) {
      err.print("\r\033[K");
      err.flush();
      lastDrawnPercent = -1;
    }
  }
}
