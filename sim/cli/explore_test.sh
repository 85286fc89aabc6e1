#!/usr/bin/env bash
# Tests `tarry-sim explore` and `tarry-sim shrink`.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh

# expect_small_failure FILE: the saved scenario is small, says how to replay it, and fails the check that it names.
expect_small_failure() {
  (($(grep -c '^\[\[fault\]\]' "$1") <= 3)) || fail "$1 has more than 3 faults"
  (($(awk '$1 == "records" { sum += $3 } END { print sum }' "$1") <= 20)) || fail "$1 has more than 20 records"
  grep -Eq '^# Found with Tarry [0-9.]+ and librdkafka [0-9.]+' "$1" || fail "$1 lacks its versions"
  grep -qF "tarry-sim run $1" "$1" || fail "$1 lacks its command"
  expect 1 "^ +$(sed -nE '1s/^# ([a-z]+):.*/\1/p' "$1") x[0-9]+: " run "$1"
}

for recipe in pause-seek partition-workers seek-retry; do
  expect 1 '"failures":\[\{"check"' explore --runs 200 --subject "recipe-$recipe" --shrink-for 10m --json --out "$recipe"
  for file in "$recipe"/*.toml; do expect_small_failure "$file"; done
done

# The engine passes every scenario that a recipe fails.
for file in "$repository"/scenarios/recipes/*.toml; do
  grep -v '^violations' "$file" >"$(basename "$file")"
done
expect 0 '^27 passed' run ./*.toml --subject tarry --seeds 3

negative=$repository/scenarios/recipes/pause-seek-commits-unsent.toml
expect 1 '^loss: ' shrink "$negative" --shrink-for 10m --out shrunk
expect_small_failure shrunk/pause-seek-commits-unsent-loss.toml
expect 0 'nothing to shrink' shrink "$negative" --subject tarry
# With no time to shrink, the failing scenario is still saved, at its full size.
expect 1 'records: 100\)' shrink "$negative" --shrink-for 0s --out whole
expect 1 'loss x' run whole/pause-seek-commits-unsent-loss.toml

expect 0 '"runs":4,.*"failures":\[\].*"repeated_runs":1,.*"unreached_probes":\[".+"\]' explore --runs 10 --shard 1/3 --json
expect 0 '"runs":3,' explore --runs 10 --shard 3/3 --json
expect 2 'not I/N' explore --shard 4/3
expect 2 '^--for: "8" has no unit' explore --for 8

sed 's/^\[kafka\]/&\nsasl.password = "hunter2"/; s/"30m"/"1m"/' "$repository/examples/tarry.toml" >production.conf
expect 0 '"runs":8,' explore --config production.conf --runs 8 --json
expect 1 '"file"' explore --config production.conf --subject recipe-pause-seek --shrink-for 0s --json --out own
grep -q 'from = "delay-30m"' own/*.toml || fail "the production file's route was not used"
if grep -r hunter2 own; then fail "a password was saved"; fi

# Another subject is held to `late` only if the user gives a bound. A saved failure keeps the choice of checks.
expect 1 '"failures"' explore --runs 20 --subject recipe-pause-seek --keep-going --shrink-for 0s --json --out unbounded
if grep '"check":"late"' output; then fail "a subject was held to the engine's bound"; fi
expect 2 'add --late' explore --runs 20 --subject recipe-pause-seek --checks late
expect 1 '"failures":\[\{"check":"late"[^}]*\}\]' \
  explore --runs 20 --subject recipe-pause-seek --checks late --late 1ms --shrink-for 0s --json --out bounded
has bounded/late-*.toml 'checks = ["late"]' 'late = "1ms"'
