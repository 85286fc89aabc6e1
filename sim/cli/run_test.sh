#!/usr/bin/env bash
# Tests `tarry-sim run`: its exit codes, the files that it writes, and that digests do not depend on the environment.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh

scenario good.toml
expect 0 '"verdict":"pass".*"produced":20,"delivered":20,"duplicates":0' run good.toml --json
scenario two-routes.toml '[[route]]' 'name = "second"' 'from = "in"' 'to = "other"'
expect 0 '^pass +two-routes +1 +40 of 40 ' run two-routes.toml

scenario strict.toml '[expect]' 'late = "1us"'
expect 1 'late x20: .*record [0-9]+ \(key "key-' run strict.toml
scenario negative.toml '[expect]' 'late = "1us"' 'violations = ["late"]'
expect 0 'late x20 \(expected\)' run negative.toml
scenario not-negative.toml '[expect]' 'violations = ["loss"]'
expect 1 'loss was expected to fail' run not-negative.toml
scenario tight.toml '[expect]' 'buffered = 99'
expect 1 'buffered x1' run tight.toml

scenario idle.toml '[[fault]]' 'at = "1m"' 'kind = "sink-fail"' 'for = "1s"'
expect 0 'the sink-fail at 1m never took effect' run idle.toml

scenario typo.toml 'rte = 5'
expect 2 '^typo.toml:7: unknown key "rte"; did you mean "rate"\?$' run good.toml typo.toml
scenario contradiction.toml '[kafka]' 'max.poll.interval.ms = 1000'
expect 2 '^contradiction.toml:[0-9]+: .*max.poll.interval.ms' run contradiction.toml
expect 2 'absent.toml: cannot read it' run absent.toml
expect 2 'seeds' run good.toml --seeds 0

scenario refused.toml 'size = 5000' '[[topic]]' 'name = "in"' 'max_message = "1KiB"'
expect 2 "the topic in refuses a workload's record" run refused.toml

# No connection can be set up over so slow a network.
scenario unreachable.toml '[cluster]' 'latency = "1m"' '[expect]' 'violations = ["loss"]'
expect 3 '"verdict":"error".*never all acknowledged' run unreachable.toml strict.toml --json

cp strict.toml 'a<b&c.toml'
expect 3 ERROR run good.toml 'a<b&c.toml' unreachable.toml --junit reports/junit.xml
has reports/junit.xml 'tests="3" failures="1" errors="1"' 'classname="a&lt;b&amp;c"' '<failure message="late x20'
xmllint --noout reports/junit.xml || fail "the JUnit report is not well-formed"

# XML cannot carry a control character, a byte that is not UTF-8, or U+FFFF. A file name can contain all three.
not_xml=$'a\x01b\xFFc\xEF\xBF\xBF.toml'
cp strict.toml "$not_xml"
expect 1 FAIL run "$not_xml" --junit not-xml.xml
xmllint --noout not-xml.xml || fail "a file name made the JUnit report ill-formed"

# A scenario's name is the user's text. It ends up in a path and in a plot's title, and must not run as a command.
name="it's \`touch pwned\` \"\$(touch pwned)\" 延迟"
cp good.toml "$name.toml"
expect 0 'files in' run "$name.toml" --out '|results'
for picture in precision latency; do
  [[ $(head -c 4 "|results/$name-1/$picture.png" | tail -c 3) == PNG ]] || fail "no $picture.png"
done
[[ ! -e pwned ]] || fail "a scenario's name was run as a command"
[[ $(grep -c '"type":"delivered"' "|results/$name-1/history.jsonl") == 20 ]] || fail "the history is incomplete"
without_gnuplot=$(PATH=/nonexistent "$simulator" run good.toml --out results)
[[ $without_gnuplot == *"no plots: gnuplot is not installed"* ]] || fail "$without_gnuplot"

digests() { "$simulator" run --json --seeds 8 "$@" | grep -o '"digest":"[0-9a-f]*"'; }
first=$(digests "$repository/scenarios/faults/four-at-once.toml" --jobs 1)
mkdir elsewhere && cp "$repository/scenarios/faults/four-at-once.toml" elsewhere/renamed.toml
second=$(cd elsewhere && TZ=Asia/Tokyo MALLOC_PERTURB_=77 digests renamed.toml --jobs 3 --twice --out . --no-plots)
[[ $first == "$second" ]] || fail "the digests depend on the environment"
[[ $(sort -u <<<"$first" | wc -l) == 8 ]] || fail "different seeds gave one digest"

# A scenario that cannot run live is refused before any broker is contacted.
expect 2 'isolate.toml:1: the fault "isolate" cannot be injected on a real cluster' \
  run "$repository/scenarios/faults/isolate.toml" --live 127.0.0.1:1
expect 2 'without --broker-command' run "$repository/scenarios/core/broker-restarts.toml" --live 127.0.0.1:1

# A simulation needs none of a production file's credentials.
expect 0 '^1 passed' run "$repository/live/scenarios/sasl-ssl.toml"

# logged SCENARIO PATTERN: the scenario passes, and a line of its run.log matches the pattern.
logged() {
  expect 0 '^1 passed' run "$repository/scenarios/$1.toml" --out logs --no-plots
  grep -Eq "$2" "logs/${1##*/}-1/run.log" || fail "the log of $1 lacks '$2'"
}
logged faults/outage-never-heals 'partition [0-9]+ has been stalled at offset'
logged order/wrong-partitioner 'set partitioner = "crc32"'
logged order/drop 'dropped in/[0-9]+/[0-9]+ \(1 so far\)'
logged field/timestamps-far-ahead 'over an hour ahead'
logged order/growth-while-stopped 'took [0-9]+ partitions'
if grep 'is not where' logs/growth-while-stopped-1/run.log; then fail "an expansion was mistaken for a wrong partitioner"; fi
# The leader is back at 64 s.
expect 0 '^pass' run "$repository/scenarios/regressions/source-grows-while-a-leader-is-away.toml" --no-plots --out leader
has leader/*/run.log 'cannot list the offsets'
if awk '$1 > 75' leader/*/run.log | grep 'cannot list the offsets'; then fail "a leader that is back still counts as away"; fi

# The flag --checks and the key `checks` choose the checks. A negative scenario still needs its own to fail.
scenario tight.toml 'start = "1s"' '[expect]' 'late = "1us"' 'checks = ["loss", "order"]'
expect 0 'checks not applied: early, late, duplicate' run tight.toml --out tight
has tight/tight-1/report.html '<td>late<td>not applied'
expect 0 '"checked":0.0,.*"skipped_checks":\["early","late",' run tight.toml --json
scenario tight.toml 'start = "20s"' '[expect]' 'late = "1us"' 'checks = ["loss", "order"]'
expect 1 ' 100% ' run --checks late,loss tight.toml
expect 0 'loss x[0-9]+ \(expected\)' run "$repository/scenarios/recipes/pause-seek-commits-unsent.toml" --checks exit
expect 2 'lose not in' run tight.toml --checks lose
scenario none.toml '[expect]' 'checks = []'
expect 2 'none.toml:8: .*with no checks every run would pass' run none.toml
