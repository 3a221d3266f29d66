/**
 * Code shared by the writers and readers of the report tables: value encoding, index ranges and
 * transactions.
 */
@NullMarked
package io.orderflow.report.storage;

import org.jspecify.annotations.NullMarked;
