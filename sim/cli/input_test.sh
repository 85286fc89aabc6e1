#!/usr/bin/env bash
# Tests the input of tarry-sim: scenario files as editors save them, traffic captures, and input past the limits.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh

# same_run FILE FILE: both scenarios pass, with the same digest.
same_run() {
  expect 0 '"verdict":"pass"' run "$1" --json
  expect 0 "$(grep -o '"digest":"[0-9a-f]*"' output)" run "$2" --json
}
as_on_windows() { printf '\xEF\xBB\xBF' && sed 's/$/\r/'; }

cat >clean.toml <<'END'
kafka = { "session.timeout.ms" = 6000, "heartbeat.interval.ms" = 1000 }
route = [{ from = "in", to = "out", delay = "30s", ordering = "key" }]
workload = [{ topic = "in", records = 50, start = "30s" }]
fault = [{ at = "30s", kind = "crash", instance = 1, for = "1s" }]
END
as_on_windows >saved.toml <<'END'
description = "订单超时"
kafka.session.timeout.ms = "6000"
kafka.heartbeat.interval.ms = 1000
route = [{ from = "in", to = "out", delay = "30 seconds", ordering = "KEY" }]
workload = [{ topic = "in", records = "50", start = "0.5m" }]
fault = [{ at = "PT30S", kind = "Crash", instance = "1", for = "1s" }]
END
same_run clean.toml saved.toml
sed 's/"30s", ordering/30, ordering/' clean.toml >ambiguous.toml
expect 2 '^ambiguous.toml:2: .*unit' run ambiguous.toml

replay() { printf '%s\n' 'route = { from = "in", to = "out" }' "workload = { topic = 'in', file = '$1' }" >"$1.toml"; }
cp "$repository/scenarios/routes/orders.jsonl" capture
as_on_windows <capture >saved-capture
replay capture && replay saved-capture
same_run capture.toml saved-capture.toml
python3 -m json.tool --json-lines --no-ensure-ascii capture >indented && replay indented
same_run capture.toml indented.toml
{ cat indented && echo '{"payload": }'; } >ends-badly && replay ends-badly
expect 2 "^ends-badly:$(wc -l <ends-badly): this is not a record as" run ends-badly.toml
sed '$a expect.late = "1us"' capture.toml >strict.toml
expect 1 'records: 1\)' shrink strict.toml --shrink-for 10m
{ head -n 2 capture && echo '{"payload": "cut short'; } >broken
replay broken
expect 2 '^broken:3: this is not a record as' run broken.toml

# Of its six schedules, one is cancelled, one replaced and one unreadable. The last is due 2 minutes after it is sent.
expect 0 '"produced":6,"delivered":3,"duplicates":0,"dead_lettered":1,"dropped":0,"cancelled":2' \
  run "$repository/scenarios/schedule/replayed-timeouts.toml" --json --out replayed --no-plots
has replayed/replayed-timeouts-1/lateness.csv ',142000000,'
printf '%s\n' '{"ts":1750000000000,"key":"a","payload":"x","headers":["scheduler-epoch","1750000020","scheduler-target-key","k"]}' \
  '{"ts":1750000001000,"key":"b","payload":"y","headers":["scheduler-epoch","1750000020"]}' '{"ts":1750000002000,"key":"b","payload":null}' >etf1
replay etf1 && sed -i 's/to = "out"/&, schedule = "etf1"/' etf1.toml
expect 0 '"produced":2,"delivered":1,.*"cancelled":1' run etf1.toml --json
sed 's/to = "out"/&, schedule = "spring"/' capture.toml >undated.toml
expect 2 'no record in it has a due time' run undated.toml

# refused PATTERN FILE: the file is refused with that message, within 5 s of CPU time and 1 GB of memory.
refused() (
  ulimit -t 5 -v 1000000
  expect 2 "$1" run "$2"
)
repeat() { head -c "$2" /dev/zero | tr '\0' "$1"; }
refused 'larger than the limit of 1 MiB' /dev/zero
truncate -s 10G vast && replay vast
refused '^vast:1: larger than the limit of 256 MiB' vast.toml
repeat '[' 1000000 >deep && replay deep
refused '^deep:1: .*nested past the limit' deep.toml
{ printf 'a = ' && repeat '[' 500000; } >nested.toml
refused '^nested.toml:1: .*nest' nested.toml
{ repeat . 400000 | sed 's/\./a./g' && echo 'a = 1'; } >dotted.toml
refused '^dotted.toml:1: more than 1000 dots' dotted.toml
for lines in '[cluster]|brokers = 33' '[[topic]]|name = "in"|partitions = 4097' '[[workload]]|topic = "in"|records = 5000000' \
  'start = "46d"' 'size = "5MiB"'; do
  scenario large.toml "${lines//|/$'\n'}"
  refused '^large.toml:[789]: .*(limit|from 1 to)' large.toml
done
scenario wide.toml
for topic in {1..20}; do printf '[[topic]]\nname = "t%s"\npartitions = 4096\n' "$topic"; done >>wide.toml
refused '^wide.toml:[0-9]+: .*limit of 32768 partitions' wide.toml
