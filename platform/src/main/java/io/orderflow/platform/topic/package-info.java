/** Creates the topics, and checks and adjusts their settings. */
@NullMarked
package io.orderflow.platform.topic;

import org.jspecify.annotations.NullMarked;
