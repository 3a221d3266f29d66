/** Computes the geometry of diagrams and charts. Templates render it as SVG and escape its text. */
@NullMarked
package io.orderflow.report.console.svg;

import org.jspecify.annotations.NullMarked;
