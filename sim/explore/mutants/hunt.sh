#!/usr/bin/env bash
# hunt.sh FOLDER [--again]: explores with each planted bug, and prints the runs and seconds that it took to find.
# A find counts only if the real engine passes the same scenario.
# With --again, a hunt begins where the manual says that it ended. If the generator has changed since, it just goes on.
set -euo pipefail
build=$1
again=${2:-}
here=$(dirname "${BASH_SOURCE[0]}")
# Limited by runs, not by time, so that the outcome does not depend on the machine.
most_runs=3000
found=0
missed=0

printf '%-32s %6s %8s  %s\n' bug runs seconds check
while read -r bug; do
  seed=
  [[ $again != --again ]] || seed=$(sed -nE "s/^\| .$bug. \| ([0-9]+) .*/\\1/p" "$here/../../docs/performance.md")
  report=$("$build/planted/$bug" explore --seed "${seed:-1}" --runs "$most_runs" --shrink-for 0s --json \
    --out "$build/planted/found/$bug" 2>/dev/null) || true
  field() { sed -nE "s/.*\"$1\":\"?([^\",]*).*/\\1/p" <<<"${report%%\"example\"*}"; }
  check=$(field check)
  if [[ -n $check && $check != determinism ]] && "$build/bin/tarry-sim" run "$(field file)" >/dev/null; then
    found=$((found + 1))
  else
    missed=$((missed + 1))
    check="NOT FOUND $check"
  fi
  printf '%-32s %6s %8.1f  %s\n' "$bug" "$(field runs)" "$(field wall_s)" "$check"
done < <(sed -nE 's/^plant\(([a-z-]+) .*/\1/p' "$here/bugs.cmake")

echo "planted: $found passed, $missed failed"
((found > 0 && missed == 0))
