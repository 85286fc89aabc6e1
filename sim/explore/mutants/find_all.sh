#!/usr/bin/env bash
# Explores each mutant until it breaks a check in a scenario that the real engine passes, and prints how many runs
# that took. A harness error, such as a crash, does not count, and the search goes on past it.
#
#   find_all.sh BUILD_FOLDER [--again] [--guided] [--seed N] [MUTANT...]
#
# Without names, it takes all the mutants. Each search is random unless --guided is given, and starts at seed 1 or N.
#
# With --again, a search starts at the seed given in seeds.txt, and goes on from there if that seed no longer finds the
# bug. The mutants that seeds.txt lacks are then left out.
#
# Some bugs need more than exploration draws, such as thousands of records or a fault of ten minutes. Their patches
# have a line "Scenario: FILE". Such a mutant must break a check in that scenario.
#
# A patch with a line "Sanitizer: FINDING" breaks no check. The mutant in BUILD_FOLDER/asan must end with that finding.
set -euo pipefail
build=$1
shift
again='' first_seed=1 strategy=(--random)
while [[ ${1:-} == --* ]]; do
  case $1 in
    --again) again=yes ;;
    --guided) strategy=() ;;
    --seed) first_seed=$2 && shift ;;
    *) echo "find_all.sh: there is no flag $1" >&2 && exit 2 ;;
  esac
  shift
done
here=$(dirname "${BASH_SOURCE[0]}")
(($# > 0)) || set -- "$here"/*.patch
# The limit is in runs and not in time, so that the outcome does not depend on the machine.
max_runs=3000
found=0
missed=0

# A top-level field of the JSON report, or one of its first failure.
field() { sed -nE "s/.*\"$1\":\"?([^\",]*).*/\\1/p" <<<"${report%%\"example\"*}"; }

# Each of these functions sets `runs`, `check` and `same_run`, which is the arguments that repeat the last run.

# explore SIMULATOR FIRST_SEED
explore() {
  report=$("$1" explore "${strategy[@]}" --seed $(($2 + runs)) --runs $((max_runs - runs)) --shrink-for 0s --json \
    --out "$build/mutants/found/$(basename "$1")" 2>/dev/null) || true
  runs=$((runs + $(field runs))) check=$(field check) same_run=("$(field file)")
}

# search MUTANT FIRST_SEED
search() {
  runs=0 check=harness
  while [[ $check == harness ]] && ((runs < max_runs)); do explore "$build/mutants/$1" "$2"; done
}

# search_sanitized MUTANT FINDING
search_sanitized() {
  runs=0
  explore "$build/asan/mutants/$1" "$first_seed"
  check=
  [[ $("$build/asan/mutants/$1" run "${same_run[@]}" --no-plots 2>&1) != *"$2"* ]] || check=$2
}

# run_scenario MUTANT FILE
run_scenario() {
  for runs in {1..20}; do
    report=$("$build/mutants/$1" run "$2" --seed "$runs" --json 2>/dev/null) || break
  done
  check=$(field check) same_run=("$2" --seed "$runs")
}

printf '%-36s %6s %8s  %s\n' mutant runs seconds check
for name in "$@"; do
  mutant=$(basename "$name" .patch)
  scenario=$(sed -n 's/^Scenario: //p' "$here/$mutant.patch")
  finding=$(sed -n 's/^Sanitizer: //p' "$here/$mutant.patch")
  started=$SECONDS
  if [[ -n $finding ]]; then
    search_sanitized "$mutant" "$finding"
  elif [[ -n $scenario ]]; then
    run_scenario "$mutant" "$scenario"
  else
    [[ -z $again ]] || first_seed=$(awk -v mutant="$mutant" '$1 == mutant { print $2 }' "$here/seeds.txt")
    [[ -n $first_seed ]] || continue
    search "$mutant" "$first_seed"
  fi
  seconds=$((SECONDS - started))
  if [[ -n $check && $check != determinism && $check != harness ]] && "$build/bin/tarry-sim" run "${same_run[@]}" >/dev/null; then
    found=$((found + 1))
  else
    missed=$((missed + 1))
    check="NOT FOUND $check"
  fi
  printf '%-36s %6s %8s  %s\n' "$mutant" "$runs" "$seconds" "$check${scenario:+ in $scenario}"
done

echo "planted: $found passed, $missed failed"
((found > 0 && missed == 0))
