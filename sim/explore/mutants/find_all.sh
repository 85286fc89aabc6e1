#!/usr/bin/env bash
# Explores each mutant until it breaks a check in a scenario that the real engine passes, and prints how long that
# took. A crash does not count.
#
#   find_all.sh BUILD_FOLDER [--again]
#
# Each search starts at seed 1. With --again, it starts at the seed that seeds.txt gives for the mutant. If that
# seed no longer finds the bug, the search goes on from there.
set -euo pipefail
build=$1
again=${2:-}
here=$(dirname "${BASH_SOURCE[0]}")
# The limit is in runs and not in time, so that the outcome does not depend on the machine.
max_runs=3000
found=0
missed=0

# A top-level field of the JSON report, or one of its first failure.
field() { sed -nE "s/.*\"$1\":\"?([^\",]*).*/\\1/p" <<<"${report%%\"example\"*}"; }

printf '%-32s %6s %8s  %s\n' mutant runs seconds check
for patch in "$here"/*.patch; do
  mutant=$(basename "$patch" .patch)
  seed=
  [[ $again != --again ]] || seed=$(awk -v mutant="$mutant" '$1 == mutant { print $2 }' "$here/seeds.txt")
  report=$("$build/mutants/$mutant" explore --seed "${seed:-1}" --runs "$max_runs" --shrink-for 0s --json \
    --out "$build/mutants/found/$mutant" 2>/dev/null) || true
  check=$(field check)
  if [[ -n $check && $check != determinism && $check != harness ]] && "$build/bin/tarry-sim" run "$(field file)" >/dev/null; then
    found=$((found + 1))
  else
    missed=$((missed + 1))
    check="NOT FOUND $check"
  fi
  printf '%-32s %6s %8.1f  %s\n' "$mutant" "$(field runs)" "$(field wall_s)" "$check"
done

echo "planted: $found passed, $missed failed"
((found > 0 && missed == 0))
