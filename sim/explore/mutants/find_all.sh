#!/usr/bin/env bash
# Explores each mutant until it breaks a check in a scenario that the real engine passes, and prints the seed of
# that scenario. A harness error, such as a crash, does not count, and the search goes on past it.
#
#   find_all.sh BUILD_FOLDER [--again] [MUTANT...]
#
# Without names, it takes all the mutants.
#
# Each search starts at seed 1. With --again, it starts at the seed given in seeds.txt, and goes on from there if that
# seed no longer finds the bug. The mutants that seeds.txt lacks are then left out.
#
# Some bugs need more than exploration draws, such as thousands of records or a fault of ten minutes. Their patches
# have a line "Scenario: FILE". Such a mutant must break a check in that scenario.
#
# A patch with a line "Sanitizer: FINDING" breaks no check. The mutant in BUILD_FOLDER/asan must end with that finding.
set -euo pipefail
build=$1
shift
again=
if [[ ${1:-} == --again ]]; then again=$1 && shift; fi
here=$(dirname "${BASH_SOURCE[0]}")
(($# > 0)) || set -- "$here"/*.patch
# The limit is in runs and not in time, so that the outcome does not depend on the machine.
max_runs=3000
found=0
missed=0

# A top-level field of the JSON report, or one of its first failure.
field() { sed -nE "s/.*\"$1\":\"?([^\",]*).*/\\1/p" <<<"${report%%\"example\"*}"; }

# search MUTANT FIRST_SEED: sets `report`, and `seed` to the last seed that was tried.
search() {
  seed=$(($2 - 1))
  while ((seed < $2 + max_runs - 1)); do
    report=$("$build/mutants/$1" explore --random --seed $((seed + 1)) --runs $(($2 + max_runs - 1 - seed)) --shrink-for 0s \
      --json --out "$build/mutants/found/$1" 2>/dev/null) || true
    seed=$((seed + $(field runs)))
    [[ $(field check) == harness ]] || break
  done
}

# run_scenario MUTANT FILE: sets `report` and `seed` by the first run that fails.
run_scenario() {
  for seed in {1..20}; do
    report=$("$build/mutants/$1" run "$2" --seed "$seed" --json 2>/dev/null) || break
  done
}

# search_sanitized MUTANT FINDING: sets `seed`, and `check` to the finding if the sanitizer makes it.
search_sanitized() {
  report=$("$build/asan/mutants/$1" explore --random --runs "$max_runs" --shrink-for 0s --json --out "$build/mutants/found/$1" 2>&1) || true
  seed=$(field runs) check=
  [[ $report != *"$2"* ]] || check=$2
}

printf '%-36s %6s  %s\n' mutant seed check
for name in "$@"; do
  mutant=$(basename "$name" .patch)
  scenario=$(sed -n 's/^Scenario: //p' "$here/$mutant.patch")
  finding=$(sed -n 's/^Sanitizer: //p' "$here/$mutant.patch")
  if [[ -n $finding ]]; then
    search_sanitized "$mutant" "$finding"
    same_run=("$(field file)")
  elif [[ -n $scenario ]]; then
    run_scenario "$mutant" "$scenario"
    same_run=("$scenario" --seed "$seed")
  else
    first_seed=1
    [[ $again != --again ]] || first_seed=$(awk -v mutant="$mutant" '$1 == mutant { print $2 }' "$here/seeds.txt")
    [[ -n $first_seed ]] || continue
    search "$mutant" "$first_seed"
    same_run=("$(field file)")
  fi
  [[ -n $finding ]] || check=$(field check)
  if [[ -n $check && $check != determinism && $check != harness ]] && "$build/bin/tarry-sim" run "${same_run[@]}" >/dev/null; then
    found=$((found + 1))
  else
    missed=$((missed + 1))
    check="NOT FOUND $check"
  fi
  printf '%-36s %6s  %s\n' "$mutant" "$seed" "$check${scenario:+ in $scenario}"
done

echo "planted: $found passed, $missed failed"
((found > 0 && missed == 0))
