#!/usr/bin/env bash
# test.sh [quick|all|scenarios|digests|flaws|twins]: tests the services in this folder. `./dev services` first
# builds them, and puts the programs that they need on the path.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
readonly out=../../build/services
readonly correct=({pause-and-seek,partition-workers,seek-and-retry}/repaired.toml python/shipper.toml go/webhooks.toml)

fail() { echo "FAILED: $*" >&2; exit 1; }

# What CI runs.
quick() { tarry-sim run seek-and-retry/flawed.toml pause-and-seek/repaired.toml python/shipper.toml go/webhooks.toml --twice; }

scenarios() { tarry-sim run .; }

# One seed gives one digest, in any folder and with any number of jobs. Another seed gives another.
digests() {
  local file name copy
  for file in {seek-and-retry,pause-and-seek}/repaired.toml python/shipper.toml go/{webhooks,sarama}.toml third-party/kcat.toml; do
    name=$out/digests/${file//\//-}
    mkdir -p "$name"
    for copy in {1..10}; do
      tarry-sim run "$file" --json --no-plots --twice --jobs $((copy % 2 + 1)) --out "$name/$copy" || fail "$file"
    done | grep -o '"digest":"[0-9a-f]*"' | sort -u >"$name/seen"
    [[ $(wc -l <"$name/seen") == 1 ]] || fail "$file gave several digests"
    tarry-sim run "$file" --seed 2 --json | grep -vqFf "$name/seen" || fail "$file gave one digest on two seeds"
    echo "measured: $file gave one digest in 20 runs"
  done
}

# find_flaw RECIPE CHECK [FLAG...]: exploration finds a failure of the check, and shrinks it.
find_flaw() {
  local start=$SECONDS folder=$out/flaws/$1-$2${4:+-$4}
  rm -rf "$folder"
  tarry-sim explore --from "$1/flawed.toml" --checks "$2" --for 5m --shrink-for 10m --out "$folder" "${@:3}" >"$out/report" 2>/dev/null || true
  grep -Eq "/$2-[0-9]+.toml \(faults: [0-3], records: (1?[0-9]|20)\)" "$out/report" || fail "$*: $(cat "$out/report")"
  echo "measured: $*: $(grep -o '(faults: .*)' "$out/report") after $(grep -Eo '^[0-9]+ runs' "$out/report") and $((SECONDS - start)) s"
}

flaws() {
  find_flaw pause-and-seek early
  find_flaw pause-and-seek integrity
  find_flaw pause-and-seek order
  find_flaw pause-and-seek loss --faults crash,sink-fail
  find_flaw partition-workers loss --faults sink-fail
  find_flaw partition-workers loss --faults expand
  find_flaw partition-workers order --faults expand
  find_flaw seek-and-retry loss
}

twins() {
  local file
  for file in "${correct[@]}"; do tarry-sim explore --from "$file" --runs 200 --out "$out/twins"; done
}

all() { scenarios; digests; flaws; twins; }

mkdir -p "$out"
case "${1:-quick}" in
  quick | all | scenarios | digests | flaws | twins) "${1:-quick}" ;;
  *) fail "there is no part $1; choose quick, all, scenarios, digests, flaws or twins" ;;
esac
