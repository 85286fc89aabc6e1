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
