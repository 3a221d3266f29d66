package io.orderflow.embedded;

import com.yammer.metrics.core.Metric;
import com.yammer.metrics.core.MetricName;
import com.yammer.metrics.core.MetricsRegistryListener;
import com.yammer.metrics.core.Stoppable;

/**
 * Stops the timers that update the broker's JMX rate metrics. Nothing reads them, and they would
 * wake an idle broker 50 times a second.
 */
final class BrokerMeterDisabler implements MetricsRegistryListener {
  @Override
  public void onMetricAdded(MetricName name, Metric metric) {
    if (metric instanceof Stoppable stoppable) {
      stoppable.stop();
    }
  }

  @Override
  public void onMetricRemoved(MetricName name) {}
}
