package io.orderflow.report.console.svg;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A chart of stacked bars and a line on one y-axis. Coordinates are percentages of the plot area,
 * from its top left, so that the chart scales to any width.
 *
 * @param linePath SVG path data
 */
public record Chart(
    List<Bar> bars,
    String linePath,
    List<TooltipArea> tooltipAreas,
    List<Tick> valueTicks,
    List<Tick> timeTicks) {
  private static final int VALUE_INTERVAL_COUNT = 4;
  private static final int TIME_TICK_COUNT = 6;
  private static final double BAR_WIDTH_RATIO = 0.76;

  /**
   * The values at one position on the x-axis.
   *
   * @param stack the segments, from bottom to top
   * @param lineValue null leaves a gap in the line
   */
  public record Column(
      String label, String tooltip, List<Segment> stack, @Nullable Long lineValue) {
    long getMaxValue() {
      return Math.max(
          stack.stream().mapToLong(Segment::value).sum(), lineValue == null ? 0 : lineValue);
    }
  }

  /** One segment of a stacked bar. {@code series} is its CSS class. */
  public record Segment(String series, long value) {}

  public record Bar(String series, double x, double y, double width, double height) {}

  /** The full-height area that shows a column's tooltip. */
  public record TooltipArea(String tooltip, double x, double width) {}

  public record Tick(String label, double position) {}

  /**
   * Lays out {@code columns}.
   *
   * @param unit the y-axis ticks are round multiples of this value
   */
  public static Chart of(List<Column> columns, long unit, LongFunction<String> valueFormatter) {
    long tickInterval =
        unit * roundTickInterval((double) getMaxValue(columns) / unit / VALUE_INTERVAL_COUNT);
    double scale = 100.0 / (tickInterval * VALUE_INTERVAL_COUNT);
    double columnWidth = 100.0 / columns.size();
    int columnsPerTick = Math.max(1, columns.size() / TIME_TICK_COUNT);
    var bars = new ArrayList<Bar>();
    var tooltipAreas = new ArrayList<TooltipArea>();
    var timeTicks = new ArrayList<Tick>();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      double y = 100;
      for (Segment segment : column.stack()) {
        double height = segment.value() * scale;
        y -= height;
        if (height > 0) {
          double x = (i + (1 - BAR_WIDTH_RATIO) / 2) * columnWidth;
          bars.add(
              new Bar(
                  segment.series(),
                  roundToHundredths(x),
                  roundToHundredths(y),
                  roundToHundredths(columnWidth * BAR_WIDTH_RATIO),
                  roundToHundredths(height)));
        }
      }
      tooltipAreas.add(
          new TooltipArea(
              column.tooltip(),
              roundToHundredths(i * columnWidth),
              roundToHundredths(columnWidth)));
      if (i % columnsPerTick == columnsPerTick / 2) {
        timeTicks.add(new Tick(column.label(), roundToHundredths((i + 0.5) * columnWidth)));
      }
    }
    List<Tick> valueTicks =
        IntStream.rangeClosed(0, VALUE_INTERVAL_COUNT)
            .mapToObj(i ->
                new Tick(
                    valueFormatter.apply(i * tickInterval), 100 - 100.0 * i / VALUE_INTERVAL_COUNT))
            .toList();
    return new Chart(
        bars, buildLinePath(columns, columnWidth, scale), tooltipAreas, valueTicks, timeTicks);
  }

  public static long getMaxValue(List<Column> columns) {
    return columns.stream().mapToLong(Column::getMaxValue).max().orElse(0);
  }

  private static String buildLinePath(List<Column> columns, double columnWidth, double scale) {
    var path = new StringBuilder();
    boolean hasPreviousPoint = false;
    for (int i = 0; i < columns.size(); i++) {
      Long value = columns.get(i).lineValue();
      if (value != null) {
        path.append(hasPreviousPoint ? 'L' : 'M')
            .append(roundToHundredths((i + 0.5) * columnWidth));
        // A zero-length segment renders an isolated value as a dot.
        path.append(' ')
            .append(roundToHundredths(100 - value * scale))
            .append(hasPreviousPoint ? "" : "h0");
      }
      hasPreviousPoint = value != null;
    }
    return path.toString();
  }

  /** Returns the smallest of 1, 2, 3, 5, 10, 20, 30, 50… that is at least {@code minInterval}. */
  private static long roundTickInterval(double minInterval) {
    for (long power = 1; ; power *= 10) {
      for (int digit : List.of(1, 2, 3, 5)) {
        if (digit * power >= minInterval) {
          return digit * power;
        }
      }
    }
  }

  private static double roundToHundredths(double value) {
    return Math.round(value * 100) / 100.0;
  }
}
