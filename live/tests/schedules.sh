#!/usr/bin/env bash
# Tests a schedule route's store. The route creates the store and checks its settings. Compaction removes the schedules
# that have ended. A pending schedule survives the deletion of its record from the source.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

store=tarry.deadlines.schedules
create_topic deadlines 1
create_topic expired 1 message.timestamp.type=LogAppendTime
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
create_topic forgetful 1
expect_exit 2 'must have cleanup.policy=compact' "$tarry" check forgetful.toml

# send FIRST LAST HEADER...: produces one record with these headers for each order number from FIRST to LAST.
send() {
  local headers=("${@:3}")
  seq -f 'order-%03g:unpaid' "$1" "$2" | kcat -P -b "$brokers" -t deadlines -K: "${headers[@]/#/-H}"
}
store_has() { (($(consume "$store" %k | grep -c '^tarry/1 ') == $1)); }
# Counts only the keys whose last record is no tombstone. A schedule that fires at once may or may not pass through the store.
store_has_pending() {
  (($(consume "$store" '%k|%S' | awk -F'|' '{ size[$1] = $2 } END { for (key in size) n += size[key] >= 0; print n + 0 }') == $1))
}

start_tarry route.toml
eventually has_logged 'took 1 partitions'
has_logged "created its store $store" || fail "it did not create its store"
due=$((($(date +%s) + 45) * 1000))
send 1 300 "tarry-due=$due" tarry-id=unpaid
eventually store_has 300
send 1 100 tarry-cancel=unpaid
send 101 200 tarry-delay=0s tarry-id=unpaid
eventually has_records expired 100
eventually store_has_pending 100
kill -KILL "${started[-1]}"

send 201 210 tarry-cancel=unpaid
echo '{"version": 1, "partitions": [{"topic": "deadlines", "partition": 0, "offset": 500}]}' >deletion.json
kafka_tool DeleteRecordsCommand --offset-json-file deletion.json >/dev/null
kafka_tool ConfigCommand --alter --topic "$store" \
  --add-config segment.ms=100,delete.retention.ms=100,min.cleanable.dirty.ratio=0 >/dev/null
# Only a closed segment is compacted, and only a write closes one.
is_compacted() { echo roll:over | kcat -P -b "$brokers" -t "$store" -K: && store_has 100; }
eventually is_compacted

start_tarry route.toml
eventually has_records expired 190
stop_tarry
diff <(consume expired %k) <(seq -f 'order-%03g' 101 200 && seq -f 'order-%03g' 211 300) || fail "the wrong orders expired"
(($(consume expired %T | sed -n 101p) >= due)) || fail "a restored record was early"

# A route with the wrong header format keeps the records that it cannot read. Once the route is corrected, a cancel
# for such a record still takes effect.
sed 's/"tarry"/"spring"/' route.toml >mistaken.toml
start_tarry mistaken.toml
send 301 303 tarry-delay=0s tarry-id=unpaid
eventually has_logged 'has no retry_topic'
stop_tarry
send 301 302 tarry-cancel=unpaid
start_tarry route.toml
eventually has_records expired 191
stop_tarry
[[ $(consume expired %k | tail -n +191) == order-303 ]] || fail "the corrected route sent a cancelled record"

{ cat route.toml && echo 'store = "misspelt"'; } >misspelt.toml
expect_exit 2 'has put schedules into a store' "$tarry" run misspelt.toml
