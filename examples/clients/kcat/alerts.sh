#!/bin/sh
# Prints a line for each latecomer. kcat reads only committed records by default.
kcat -C -b "${ORDERFLOW_KAFKA:-127.0.0.1:9092}" -q -u -t orderflow.latecomers.alerts |
  jq -r --unbuffered 'select(.type == "latecomer.detected") | "Order \(.orderId | tojson) is \(.excessMs) ms late"'
