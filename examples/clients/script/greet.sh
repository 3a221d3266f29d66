#!/bin/sh
# The job 'greet' as a plain program: orderflow worker --job greet -- ./greet.sh
set -eu
request=$(cat)
query_request() { printf '%s\n' "$request" | jq -cr "$1"; }

name=$(query_request '.variables.name | if test("\\S") then . else error("name must not be blank.") end')
printf 'Greeting %s\n' "$name" >&2
sleep "$(query_request '.variables.delaySeconds // 0')"
query_request '{greeting: "Hello, \(.variables.name)"}'
