#!/usr/bin/env bash
# The store: it is created and checked, compaction reclaims what has ended, and what is pending outlives the source.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

store=tarry.deadlines.schedules
create deadlines 1
create expired 1 message.timestamp.type=LogAppendTime
cat >route.toml <<END
[kafka]
bootstrap.servers = "$brokers"
session.timeout.ms = 6000
heartbeat.interval.ms = 1000

[[route]]
from = "deadlines"
to = "expired"
schedule = "tarry"
END
{ cat route.toml && echo 'store = "forgetful"'; } >forgetful.toml
create forgetful 1
expect 2 'must have cleanup.policy=compact' "$tarry" check forgetful.toml

# send FIRST LAST HEADER...: a record for each of those orders.
send() {
  local headers=("${@:3}")
  seq -f 'order-%03g:unpaid' "$1" "$2" | kcat -P -b "$brokers" -t deadlines -K: "${headers[@]/#/-H}"
}
stored() { (($(consume "$store" %k | grep -c '^tarry/1 ') == $1)); }

start route.toml
eventually logged 'took 1 partitions'
logged "created its store $store" || fail "it did not create its store"
due=$((($(date +%s) + 45) * 1000))
send 1 300 "tarry-due=$due" tarry-id=unpaid
eventually stored 300
send 1 100 tarry-cancel=unpaid
send 101 200 tarry-delay=0s tarry-id=unpaid
eventually has_records expired 100
eventually stored 500
kill -KILL "${started[-1]}"

send 201 210 tarry-cancel=unpaid
echo '{"version": 1, "partitions": [{"topic": "deadlines", "partition": 0, "offset": 500}]}' >deletion.json
tool DeleteRecordsCommand --offset-json-file deletion.json >/dev/null
tool ConfigCommand --alter --topic "$store" \
  --add-config segment.ms=100,delete.retention.ms=100,min.cleanable.dirty.ratio=0 >/dev/null
# Only a closed segment is compacted, and only a write closes one.
compacted() { echo roll:over | kcat -P -b "$brokers" -t "$store" -K: && stored 100; }
eventually compacted

start route.toml
eventually has_records expired 190
stop
diff <(consume expired %k) <(seq -f 'order-%03g' 101 200 && seq -f 'order-%03g' 211 300) || fail "the wrong orders expired"
(($(consume expired %T | sed -n 101p) >= due)) || fail "a restored record was early"

# A mistaken route keeps what it cannot read, and the corrected one still heeds a cancel of it.
sed 's/"tarry"/"spring"/' route.toml >mistaken.toml
start mistaken.toml
send 301 303 tarry-delay=0s tarry-id=unpaid
eventually logged 'has no retry_topic'
stop
send 301 302 tarry-cancel=unpaid
start route.toml
eventually has_records expired 191
stop
[[ $(consume expired %k | tail -n +191) == order-303 ]] || fail "the corrected route sent a cancelled record"

{ cat route.toml && echo 'store = "misspelt"'; } >misspelt.toml
expect 2 'has put schedules into a store' "$tarry" run misspelt.toml
