/** The built-in mail worker. No input value can inject a header or a recipient. */
@NullMarked
package io.orderflow.engine.worker.mail;

import org.jspecify.annotations.NullMarked;
