#!/usr/bin/env bash
# Every command and flag of a release is still there.
set -euo pipefail
# shellcheck source=compatibility/testing.sh
source "$(dirname "${BASH_SOURCE[0]}")/testing.sh"

# list_flags PROGRAM [COMMAND]
list_flags() {
  # An option's line begins like "  -v,--verbose ".
  "$@" --help | sed -nE 's/^  (-[^ ]+).*/\1/p' | tr , '\n' | sed "s/^/$* /"
}

for program in tarry tarry-sim; do
  list_flags "$program"
  for command in $("$program" --help | sed -nE '/^Subcommands:/,/^$/s/^  ([a-z-]+) .*/\1/p'); do
    list_flags "$program" "$command"
  done
done | sort >flags
keeps_every_line interface/flags.txt flags

for recipe in pause-seek partition-workers seek-retry; do
  tarry-sim run --help | grep -F "recipe-$recipe" >/dev/null || fail "--subject has lost recipe-$recipe"
done

exits_with 0 tarry check --offline "$samples/examples/tarry.toml"
exits_with 2 tarry check --offline absent.toml
