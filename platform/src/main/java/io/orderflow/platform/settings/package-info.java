/** The settings that all services share, and their validation at startup. */
@NullMarked
package io.orderflow.platform.settings;

import org.jspecify.annotations.NullMarked;
