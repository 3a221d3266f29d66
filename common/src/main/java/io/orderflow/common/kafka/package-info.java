/** Topic names, topic creation, and the mapping of order ids to partitions. */
@NullMarked
package io.orderflow.common.kafka;

import org.jspecify.annotations.NullMarked;
