#!/usr/bin/env bash
# The folder of a release's run can still be read, and today's has all the same files and fields.
set -euo pipefail
# shellcheck source=compatibility/testing.sh
source "$(dirname "${BASH_SOURCE[0]}")/testing.sh"

scenario=$samples/scenarios/events.toml
exits_with 0 tarry-sim run "$scenario" --out out
if should_freeze run; then install -D -m 644 -t "$samples/run" out/events-1/{history.jsonl,lateness.csv}; fi

ls out/events-1 >files
keeps_every_line interface/run-files.txt files
grep -qF "$(sed -nE 's/^description = "(.*)"/\1/p' "$scenario")" out/events-1/report.html ||
  fail "the report lacks the scenario's description"

json-fields <"$samples/run/history.jsonl" >released-fields
json-fields <out/events-1/history.jsonl >fields
lost=$(comm -23 released-fields fields)
[[ -z $lost ]] || fail "the history has lost these fields:"$'\n'"$lost"
[[ $(head -1 out/events-1/lateness.csv) == "$(head -1 "$samples/run/lateness.csv")"* ]] ||
  fail "lateness.csv has lost a column"

# A fault's times come straight from the scenario, so they show that the unit and the origin are the same.
fault_times() { grep '"type":"fault"' "$1" | grep -oE '"(t|until|by)":[^,}]+' | sort; }
diff <(fault_times "$samples/run/history.jsonl") <(fault_times out/events-1/history.jsonl) ||
  fail "the history's times have changed"

exits_with 0 tarry-sim plot "$samples/run" --out plot
# The picture has a point for each record and one in its legend, as the table has a line for each and a heading.
points=$(grep -c "<use xlink:href='#gpPt.*translate" plot/precision.svg)
[[ $points == "$(wc -l <"$samples/run/lateness.csv")" ]] || fail "the plot does not show every record"

# The history opens whole: `check` counts as many records of each kind as the file has lines for them.
exits_with 0 tarry-sim check "$samples/run" --json >result
grep -qF '"verdict":"pass"' result || fail "the history does not pass: $(<result)"
for type in produced delivered dead_lettered dropped cancelled; do
  count=$(grep -c "\"type\":\"$type\"" "$samples/run/history.jsonl")
  grep -qF "\"$type\":$count," result || fail "the result does not count $count $type: $(<result)"
done

# The first format has no `run` line. With a fault that never heals, as here, it has the facts for `exit` alone.
if ! grep -qF '"type":"run"' "$samples/run/history.jsonl"; then
  exits_with 0 tarry-sim check "$samples/run" >summary
  skipped=$(grep 'checks not applied:' summary) || fail "the summary names no skipped checks"
  for check in loss early late order duplicate cancel integrity give-up buffered commit; do
    [[ $skipped == *" $check"* ]] || fail "$check is not named as skipped: $skipped"
  done
  [[ $skipped != *' exit'* ]] || fail "exit was skipped"
  grep -qF 'this history has the first format' summary || fail "the summary does not say why it skipped checks"
fi
