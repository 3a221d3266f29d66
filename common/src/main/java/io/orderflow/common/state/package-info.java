/** State store keys. Their byte layout is a persistent format. */
@NullMarked
package io.orderflow.common.state;

import org.jspecify.annotations.NullMarked;
