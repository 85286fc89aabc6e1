#!/usr/bin/env bash
# Finds each mutant by random and by guided search, from five first seeds, and prints the runs that each kind needed in
# all. The mutants that random search finds last come first.
#
#   compare_searches.sh BUILD_FOLDER [MUTANT...]
#
# Without names, it takes all the mutants that exploration finds.
set -euo pipefail
build=$1
shift
here=$(dirname "${BASH_SOURCE[0]}")
mutants=("$@")
((${#mutants[@]} > 0)) || mapfile -t mutants < <(grep -LE '^(Scenario|Sanitizer): ' "$here"/*.patch)
results=$build/mutants/searches
mkdir -p "$results"

failed=0
for seed in 1 10001 20001 30001 40001; do
  "$here/find_all.sh" "$build" --seed "$seed" "${mutants[@]}" >"$results/random-$seed" || failed=1
  "$here/find_all.sh" "$build" --guided --seed "$seed" "${mutants[@]}" >"$results/guided-$seed" || failed=1
done

printf '%-36s %7s %7s  %s\n' mutant random guided 'longest guided search, in seconds'
awk 'FNR == 1 || $1 == "planted:" { next }
     FILENAME ~ /random-[0-9]+$/ { random[$1] += $2; next }
     { guided[$1] += $2; if ($3 > seconds[$1]) seconds[$1] = $3 }
     END { for (name in random) printf "%-36s %7d %7d  %d\n", name, random[name], guided[name], seconds[name] }' "$results"/* |
  sort -k2,2nr -k1,1 |
  awk '{ print; random += $2; guided += $3 }
       NR == 10 { hardest = sprintf("the ten hardest: %d random runs, %d guided, a ratio of %.2f\n", random, guided, guided / random) }
       END { printf "%sall: %d random runs, %d guided, a ratio of %.2f\n", hardest, random, guided, guided / random }'
grep -H 'NOT FOUND' "$results"/* || true
exit "$failed"
