#!/bin/sh
# A worker for the job 'greet'. Replace greet() with your own work, and run one instance only.
# kcat commits an offset before the job has run, so a crash would lose the job. This script therefore
# joins no consumer group, and lists the records that it has handled in a file.
set -u
kafka=${ORDERFLOW_KAFKA:-127.0.0.1:9092}
queue=${ORDERFLOW_QUEUE:-greet}
handled_file=$queue.handled

# Prints the result variables of $request, or an error message with an exit code other than 0.
greet() {
  sleep "$(query_request '.variables.delaySeconds // 0')" &&
    query_request '.variables.name | if test("\\S") then {greeting: "Hello, \(.)"} else error("name must not be blank.") end'
}

query_request() {
  printf '%s\n' "$request" | jq -cr "$@"
}

# Sends the event that jq's arguments build, with the ids of $request. Fails unless Kafka has stored it.
send_event() {
  event=$(query_request "$@") &&
    printf '%s\n' "$event" | kcat -P -b "$kafka" -t orderflow.order-events -k "$(query_request .orderId)"
}

handle_request() {
  echo "Started the job of order $(query_request '.orderId | tojson')."
  while sleep 3 && kill -0 $$; do send_event '{type: "job.heartbeat", orderId, jobId}'; done </dev/null &
  heartbeat_pid=$!
  output=$(greet 2>&1 </dev/null) &&
    send_event --argjson variables "$output" '{type: "job.complete", orderId, jobId, $variables}' ||
    send_event --arg message "$(printf 'The job failed: %.2000s' "$output")" \
      '{type: "job.fail", orderId, jobId, code: "worker-error", $message}'
  send_status=$?
  kill "$heartbeat_pid"
  return "$send_status"
}

touch "$handled_file" || exit 1
kcat -C -b "$kafka" -q -u -E -J -o beginning -t "orderflow.jobs.$queue" |
  jq -r --unbuffered '"\(.partition)-\(.offset)-\(.ts) \(
    (.payload | fromjson | select(.type == "job.requested" and .orderId and .jobId) | tojson)? // "")"' |
  while read -r record_id request; do
    grep -qxF "$record_id" "$handled_file" && continue
    if [ -n "$request" ]; then
      handle_request || exit 1
    else
      echo "Skipped $record_id: not a job request."
    fi
    echo "$record_id" >>"$handled_file"
  done
