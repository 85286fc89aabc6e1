#!/usr/bin/env bash
# Tests guided search, its corpus, and how `explore` and `shrink` explain a failure.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh
field() { grep -o "\"$1\":[0-9]*" output | cut -d: -f2; }

cat >base.toml <<'END'
instances = 2
kafka = { "session.timeout.ms" = 6000, "heartbeat.interval.ms" = 1000, "topic.metadata.refresh.interval.ms" = 2000 }
route = { from = "in", to = "out", delay = "1s" }
workload = { topic = "in", records = 20, rate = 2 }
END
search=(explore --from base.toml --json)

# The search does not depend on the number of jobs, and it goes on from its corpus.
expect 0 '"failures":\[\]' "${search[@]}" --runs 50 --corpus one --jobs 1
expect 0 '"failures":\[\]' "${search[@]}" --runs 50 --corpus three --jobs 3
diff -r one three || fail "the corpus depends on --jobs"
size=$(field corpus) situations=$(field situations)
[[ $(find one -name '*.toml' | wc -l) == "$size" ]] || fail "the corpus has not got $size files"
grep -q '^# Reached: topic route: .* after instance killed$' one/*.toml || fail "the files do not say what they reached"
expect 0 '^1 passed' run "$(find one -name '*.toml' | sort | head -n 1)"
expect 0 '"runs":8,' "${search[@]}" --runs 8 --corpus one
(($(field corpus) >= size && $(field situations) >= situations)) || fail "the second search forgot the first"

# Shards merge by copying. A file that is damaged, or from another search, is named and left alone.
expect 0 '"runs":4,' "${search[@]}" --runs 8 --seed 500 --shard 2/2 --corpus shard
cp shard/* three
merged=$(find three -name '*.toml' | wc -l)
echo 'cut = "short' >three/damaged.toml
cp base.toml three/foreign.toml
expect 0 'damaged.toml is left out of the corpus' "${search[@]}" --runs 1 --corpus three
has output '1 of the files in three are not from a search like this one'
(($(field corpus) >= merged)) || fail "the merged corpus was not read"
expect 2 'excludes' explore --random --corpus one

# The report says which fault matters, and when.
negative=$repository/scenarios/recipes/pause-seek-commits-unsent.toml
expect 1 '^  The [a-z-]+ .*at [0-9a-z]+ is needed\..* The check holds with it at' shrink "$negative" --shrink-for 10m --checks loss --out cause
has cause/pause-seek-commits-unsent-loss.toml ' is needed.'
has cause/pause-seek-commits-unsent-loss/report.html '<h2>Root cause' ' is needed.' 'Never delivered' 'class=lanes'

# Runs that fail for one cause are reported once.
expect 1 '"failures":\[\{"check":"late",[^{]*"count":[2-6],[^{]*"root_cause":\[\]\}\]' \
  "${search[@]}" --runs 6 --late 1us --checks late --keep-going --shrink-for 10m --junit reports/junit.xml --out late
later=$(($(field count) - 1))
expect 1 "^0 passed, $later failed" run late/later --checks late
has reports/junit.xml 'tests="1" failures="1"' 'No fault is needed' ' runs failed this way'
expect 0 '"runs":2,' "${search[@]}" --runs 2 --junit passed.xml
has passed.xml 'tests="1" failures="0" errors="0"'

"$simulator" explore --from base.toml --for 10m --late 1us --keep-going --junit cut.xml --out cut >output 2>&1 &
until grep -q 'saved as' output; do sleep 0.05; done
kill -TERM $!
wait $! && fail "it passed though it was interrupted"
has cut.xml '<failure message="late: ' 'it was interrupted'
expect 1 '^ +late x' run cut/late-*.toml
