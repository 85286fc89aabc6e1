#!/usr/bin/env bash
# Tests `tarry-sim check`: a saved history gives the run's own result, and a changed or damaged one is noticed.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh

# Leaves out of a result the fields that a history does not hold.
judged_fields() { sed -E 's/"wall_s":[^,]*,//; s/"probes":\{[^}]*\},//; s/"ineffective_faults":\[[^]]*\],//' output; }

# both_ways_agree SCENARIO [FLAG...]: the run and the check of its history print the same result.
both_ways_agree() {
  expect 0 '"verdict":"pass"' run "$repository/$1.toml" --seed 1 --jobs 1 --out out --no-plots --json "${@:2}"
  judged_fields >from-run
  expect 0 '"verdict":"pass"' check "out/${1##*/}-1" --json
  judged_fields | diff from-run - || fail "the run of $1 and its history disagree"
}

both_ways_agree compatibility/0.1.0/scenarios/faults
both_ways_agree compatibility/0.1.0/scenarios/targets
both_ways_agree scenarios/exactly-once/crash-and-zombie
both_ways_agree scenarios/schedule/every-sink
both_ways_agree scenarios/faults/outage-never-heals
both_ways_agree scenarios/field/odd-records --checks order,integrity
has out/odd-records-1/history.jsonl '"key_base64":'
both_ways_agree scenarios/order/fence-off-reorders
has output '"expected_violations":["order"]' '"check":"order"'

scenario good.toml
expect 0 '^1 passed' run good.toml --out out --no-plots
history=out/good-1/history.jsonl
delivery=$(grep -n -m1 '"type":"delivered"' $history | cut -d: -f1)
expect 0 '^pass +good +1 +20 of 20' check $history

# edited FOLDER SED_SCRIPT: makes a run's folder with an edited copy of the history.
edited() { mkdir "$1" && sed "$2" $history >"$1/history.jsonl"; }

edited lost "${delivery}d"
expect 1 '^ +loss x1: record .*never delivered' check lost
expect 1 '^1 passed, 1 failed' check out/good-1 lost
expect 1 'checks not applied: early, late,' check lost --checks loss,order
expect 0 'checks not applied: loss, early,' check lost --checks order
expect 2 'lose not in' check lost --checks lose
# The flag replaces the run's own choice, so it can bring back a check that the run left out.
expect 0 '"skipped_checks":\["early","late","order",' check out/odd-records-1 --checks loss --json

edited cut "${delivery}s/,\"route\".*//"
expect 2 "^cut/history.jsonl:$delivery: this is not valid JSON" check cut
edited garbled "${delivery}s/\"instance\":1/\"instance\":\"one\"/"
expect 2 "^garbled/history.jsonl:$delivery: the field \"instance\" is not a whole number" check garbled
edited unfinished "${delivery}q"
expect 2 "^unfinished/history.jsonl:$delivery: the history stops before the end" check unfinished
edited later '1s/"version":2/"version":99/'
expect 2 '^later/history.jsonl:1: this is version 99' check later
expect 2 '^out/history.jsonl: No such file' check out
# One damaged history does not keep the others from being judged.
expect 2 '^1 passed' check cut out/good-1

expect 0 '^1 passed' run "$repository/scenarios/core/crash.toml" --out out
sed -n '/<h2>Excuses/,/<\/table>/p' out/crash-1/report.html >excuses
has excuses 'had no owner, from 70.000000 s to'
