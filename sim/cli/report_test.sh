#!/usr/bin/env bash
# Tests the output of tarry-sim: HTML reports, plots of several runs, the terminal, the --verbose trace, and Ctrl-C.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh

expect 0 'listed in out/index.html' run "$repository"/scenarios/{order/fence-off-reorders,recipes/pause-seek-commits-unsent}.toml --out out
has out/index.html '2 of 2 runs passed' 'href="fence-off-reorders-1/report.html"'
has out/fence-off-reorders-1/report.html 'Why order fails' 'must precede' 'but was delivered before' '>broker 3</text>' \
  'acknowledged by the target' '<td>Committed' '<td>Assigned partition'
grep -Eq 'aria-label="broker [1-3] to instance [12]".*<td>Fetched' out/fence-off-reorders-1/report.html || fail "the fetch has no arrow"
has out/pause-seek-commits-unsent-1/report.html 'Why loss fails' 'Never delivered' 'Fault: '
[[ $(grep -c 'src="data:image/svg' out/fence-off-reorders-1/report.html) == 5 ]] || fail "the report lacks a picture"
if grep -E '(src|href)="[^d#]' out/fence-off-reorders-1/report.html; then fail "the report needs another file"; fi
has out/fence-off-reorders-1/ownership.svg 'instance 2' 'expand'

expect 0 'both/latency.png' plot out/fence-off-reorders-1 out/pause-seek-commits-unsent-1/ --out both
for picture in precision latency; do has "both/$picture.svg" out/fence-off-reorders-1 out/pause-seek-commits-unsent-1; done
has both/precision.svg ' lost)' '>lost<'
has out/pause-seek-commits-unsent-1/precision.svg 'lost (' '>lost<'
expect 2 '^out: this is not the folder of one run' plot out

expect 0 '^1 passed' run "$repository/scenarios/sinks/lost-answers-repeat.toml" --out repeats
has repeats/*/throughput.svg 'repeats ('

# A description, a route's name and a file's name are all the user's text, and must never become markup.
name='<script>&"#?'
{ echo "description = '</title><script>'" && scenario /dev/stdout '[expect]' "late = '1us'" | sed "2i name = '$name'"; } >"$name.toml"
expect 1 '^FAIL' run "$name.toml" --seeds 2 --out odd
if grep -rF '<script>' odd --include='*.html' --include='*.svg'; then fail "text became markup"; fi
has odd/index.html 'href="%3Cscript%3E%26%22%23%3F-1/report.html"'
xmllint --noout odd/*/*.svg || fail "a picture is not well-formed"

scenario good.toml
on_terminal() { TERM=xterm script -qec "$simulator run good.toml --seeds 3" /dev/null </dev/null >output; }
NO_COLOR='' on_terminal
has output $'\e[32mpass' 'of 3 runs in'
NO_COLOR=1 on_terminal
if grep -F $'\e[32m' output; then fail "NO_COLOR was ignored"; fi
expect 0 '^3 passed' run good.toml --seeds 3
if grep $'\e' output; then fail "a file got escape codes"; fi

crash=$repository/scenarios/core/crash.toml
expect 0 '^ +[0-9.]+  instance 2 .*librdkafka JOIN' run "$crash" --verbose --json
digest=$(grep -o '"digest":"[0-9a-f]*"' output)
expect 0 "$digest" run "$crash" --json
expect 2 'one file and one seed' run "$crash" --verbose --seeds 2

# A background job of a script ignores SIGINT unless it is told otherwise.
env --default-signal=INT "$simulator" run "$repository/scenarios/core/day-long-delay.toml" --seeds 99 --jobs 2 >output &
parent=$!
until children=$(pgrep -d, -P "$parent"); do sleep 0.05; done
kill -INT "$parent"
wait "$parent" && fail "it passed though it was interrupted"
alive() { ps -o state= -p "$children" | grep -qv Z; }
for _ in {1..20}; do if alive; then sleep 0.05; fi; done
if alive; then fail "a run outlived Ctrl-C"; fi
