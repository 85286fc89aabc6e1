#!/usr/bin/env bash
# Tests how `tarry-sim run` serves a CI job: sweeps, shards, --keep, bad files and interruptions.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh
digests() { grep -o '"digest":"[0-9a-f]*"' output; }

# same_as_file SETTING LINE...: the setting gives the run that those lines in the file give.
same_as_file() {
  expect 0 '"verdict":"pass"' run good.toml --json --set "$1"
  local by_flag
  by_flag=$(digests)
  [[ $by_flag != "$plain" ]] || fail "$1 changed nothing"
  scenario edited.toml "${@:2}"
  expect 0 "$by_flag" run edited.toml --json
}

scenario good.toml
expect 0 '"verdict":"pass"' run good.toml --json
plain=$(digests)
same_as_file workload.rate=7 'rate = 7'
same_as_file 'workload.1.size=[10, 500]' 'size = [10, 500]'
same_as_file 'workload.value="a,b {id}"' 'value = "a,b {id}"'
same_as_file kafka.linger.ms=6 '[kafka]' 'linger.ms = 6'
scenario named.toml '[kafka]' '"linger.ms" = 1' '[[topic]]' 'name = "in"' 'partitions = 1' '[[topic]]' 'name = "out"' 'partitions = 1'
expect 0 '"verdict":"pass"' run named.toml --json --set kafka.linger.ms=6 --set topic.in.partitions=4 --set topic.2.partitions=4
expect 0 "$(digests)" run edited.toml --json

head -n 3 good.toml >engine.toml
{ echo 'config = "engine.toml"' && tail -n 3 good.toml; } >included.toml
expect 0 '"verdict":"pass"' run good.toml --json --set route.delay=2s
expect 0 "$(digests)" run included.toml --json --set route.delay=2s
expect 2 '^--set route.dlay.*did you mean "delay"' run included.toml --set route.dlay=2s

printf '%s\n' '[expect]' 'late_max = "30ms"' >>good.toml
expect 1 '^4 passed, 4 failed' run --set cluster.latency=1ms,50ms --set workload.rate=10,100 good.toml --seeds 2 --out sweep
has sweep/sweep.csv scenario,cluster.latency,workload.rate,runs,passed,late_p50_ms,late_p99_ms,late_max_ms good,1ms,100,2,2, good,50ms,10,2,0,
awk -F, '$2 == "1ms" && $6 > 10 || $2 == "50ms" && $6 < 50 { exit 1 }' sweep/sweep.csv || fail "lateness does not follow the latency"
has sweep/sweep.svg cluster.latency 50ms workload.rate=100 p99
has sweep/index.html 'good cluster.latency=50ms workload.rate=10' 'href="good-set3-2/report.html"'
[[ -s sweep/sweep.png ]] || fail "no sweep.png"
expect 0 '"set":\{"cluster.latency":"2ms","instances":"2"\}' run good.toml --set cluster.latency=2ms --set instances=1,2 --json

# A mistake in any combination stops all of them.
for mistake in cluster.latncy=1ms cluster.latency=1ms,soon workload.2.rate=1 route.from.x=1 cluster.latency workload.rate=1,,2 \
  workload.rate=1,1 .=1 'workload.size=[1,'; do
  expect 2 '^--set' run good.toml --set "$mistake" --out unused
  [[ ! -e unused ]] || fail "something ran with $mistake"
done
expect 2 'did you mean "latency"' run good.toml --set cluster.latncy=1ms
expect 2 'also sets subject' run good.toml --set subject=tarry,recipe-pause-seek --subject tarry

# A value is the user's text, in a page, a picture and a spreadsheet.
expect 0 '^2 passed' run good.toml --set 'description=<script>50%s</script>,=1+1' --set 'workload.headers.<script>=x' --out odd
if grep -rF '<script>' odd --include='*.html' --include='*.svg'; then fail "text became markup"; fi
xmllint --noout odd/sweep.svg || fail "the picture is not well-formed"
has odd/sweep.svg '50%s'
has odd/sweep.csv "good,'=1+1,x"

# The shards together make each run once.
mkdir folder && cp good.toml folder/a.toml && cp named.toml folder/c.toml
all=(run folder --seeds 2 --set 'instances=1,2' --json)
expect 0 '"verdict"' "${all[@]}"
digests | sort >whole
for shard in 1 2 3; do expect 0 '"verdict"' "${all[@]}" --shard $shard/3 && digests >"shard-$shard"; done
sort shard-? | diff whole - || fail "the shards are not the whole"
[[ $(wc -l <shard-1) == 3 && $(wc -l <shard-3) == 2 ]] || fail "the shards are not split by run"
expect 0 '^0 passed, 0 failed' run good.toml --shard 2/2

scenario folder/b.toml 'rte = 5'
scenario folder/d.toml '[expect]' 'late = "1us"'
expect 2 '^2 passed, 1 failed, 1 could not be judged' run folder --junit junit.xml --out kept --keep failed
has output 'folder/b.toml:7: unknown key "rte"'
has junit.xml 'tests="4" failures="1" errors="1"' 'b.toml:7: unknown key'
[[ $(cd kept && echo *) == 'd-1 index.html' ]] || fail "kept: $(ls kept)"
expect 2 'unknown key' run folder/b.toml --junit alone.xml
has alone.xml 'errors="1"'

"$simulator" run folder/d.toml --seeds 99999 --junit cut.xml --out cut --no-plots --set instances=1 >output 2>&1 &
until grep -q '^FAIL' output; do sleep 0.05; done
kill -TERM $!
wait $! && fail "it passed though it was interrupted"
has cut.xml '<failure message="late x20' 'it was interrupted'
has cut/sweep.csv 'd,1,'
