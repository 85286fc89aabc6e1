#!/usr/bin/env bash
# Tests what the `tarry` program decides before it forwards anything: where it begins, and what it refuses. The
# cluster is that of `tarry-sim serve`. The second argument is the path of tarry.
set -euo pipefail
tarry=$2
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh

engine=
cat >cluster.toml <<'TOML'
cluster = { brokers = 2 }
topic = [
  { name = "in", partitions = 2 }, { name = "out" }, { name = "timeouts", max_message = "1MiB" }, { name = "other" },
  { name = "compacted", compact = true }, { name = "brief", retention = "65m" },
  { name = "small", compact = true, max_message = "1MiB" },
]
TOML
mkfifo first-line
"$simulator" serve cluster.toml >first-line 2>server.log &
server=$!
trap 'kill "$server" $engine; rm -rf "$work"' EXIT
read -r _ brokers <first-line

# route LINE...: writes a configuration with one route.
route() { printf '%s\n' '[kafka]' "bootstrap.servers = '$brokers'" '[[route]]' "$@" >route.toml; }
check() { simulator=$tarry expect "$1" "$2" check route.toml "${@:3}"; }
count() { kcat -C -b "$brokers" -t "$1" -e -q -f '.\n' | wc -l; }

# run_until TOPIC COUNT: runs the route until the topic has that many records.
run_until() {
  "$tarry" run route.toml 2>output &
  engine=$!
  local deadline=$((SECONDS + 60))
  until (($(count "$1" 2>/dev/null) >= $2)); do ((SECONDS < deadline)) || fail "$1 has not got $2 records"; sleep 0.2; done
  kill "$engine"
  wait "$engine" || fail "exit code $?"
  engine=
  (($(count "$1") == $2)) || fail "$1 has more than $2 records"
}

# A source that can delete a waiting record.
route 'from = "compacted"' 'to = "out"' 'delay = "1s"'
check 2 'compacted is compacted; set its cleanup.policy'
route 'from = "compacted"' 'to = "out"' 'schedule = "tarry"'
check 2 'compacted is compacted'
route 'from = "compacted"' 'to = "out"' 'schedule = "etf1"'
check 0 valid
route 'from = "brief"' 'to = "out"' 'delay = "1h"'
check 2 'retention.ms to at least 3960000'
echo 'lossy_source = true' >>route.toml
check 0 valid

# Settings that only a client or the store can show to be wrong, and one that only looks so.
route 'from = "timeouts"' 'to = "out"' 'schedule = "tarry"' 'store = "small"'
check 2 'its store small has max.message.bytes=1048576'
route 'from = "in"' 'to = "out"'
check 2 'max.in.flight' -X max.in.flight=100
check 0 valid -X fetch.max.bytes=100000

# A new route, and the same route under another name.
seq 5 | kcat -P -b "$brokers" -t in
check 0 'begins at "earliest", since its group is new, with 5 records'
run_until out 5
seq 2 | kcat -P -b "$brokers" -t in
check 0 'begins at the offsets of its group, with 2 records'
route 'from = "in"' 'to = "out"' 'name = "renamed"'
check 2 'has no offsets, but out holds records from in'
simulator=$tarry expect 2 'would be sent again' run route.toml
route 'from = "in"' 'to = "other"' 'name = "new"'
check 0 'with 7 records'

start_at() { route 'from = "in"' 'to = "out"' 'name = "renamed"' "start = '$1'"; }
for case in 'earliest 7' 'latest 0' 'group:tarry.in 2' '2001-01-01T00:00:00Z 7' '2999-01-01T00:00:00Z 0'; do
  start_at "${case% *}"
  check 0 "with ${case#* } records"
done
start_at committed
check 2 'the group tarry.renamed has no offsets'
start_at group:tarry.in
run_until out 7

# A schedule route that is renamed, or becomes a fixed-delay route, would leave its schedules behind.
echo late | kcat -P -b "$brokers" -t timeouts -H tarry-delay=1h
route 'from = "timeouts"' 'to = "other"' 'schedule = "tarry"'
run_until tarry.timeouts.schedules 1
route 'from = "timeouts"' 'to = "other"' 'schedule = "tarry"' 'name = "renamed"'
check 2 'tarry.timeouts.schedules holds schedules from timeouts'
route 'from = "timeouts"' 'to = "other"' 'delay = "1h"'
check 2 'its group has put schedules into a store'

# A damaged record in the store is passed over.
route 'from = "timeouts"' 'to = "other"' 'schedule = "tarry"'
echo 'tarry/1 damaged:' | kcat -P -b "$brokers" -t tarry.timeouts.schedules -p 0 -K:
for partition in 0 1 2 3; do echo soon | kcat -P -b "$brokers" -t timeouts -p $partition -H tarry-delay=0s; done
run_until other 4
grep -q 'cannot read tarry.timeouts.schedules/0/' output || fail "the damaged record was not reported"

# Mistakes keep the log's format, and too few descriptors are named.
route 'from = "in"'
simulator=$tarry expect 2 '^\{"time":.*needs \\"to\\"' run route.toml --log-format json
route 'from = "in"' 'to = "out"'
(ulimit -n 40 && simulator=$tarry expect 2 'need at least 53 open files' run route.toml)
