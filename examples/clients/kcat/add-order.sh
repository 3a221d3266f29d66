#!/bin/sh
# Adds an order: add-order.sh ID NAME
jq -cn --arg id "$1" --arg name "$2" '{type: "order.add", orderId: $id, workflow: "greeting", variables: {name: $name}}' |
  kcat -P -b "${ORDERFLOW_KAFKA:-127.0.0.1:9092}" -t orderflow.order-events -k "$1"
