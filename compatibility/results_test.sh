#!/usr/bin/env bash
# `tarry-sim --json` still prints every field of a release's results, and exits with the same codes.
set -euo pipefail
# shellcheck source=compatibility/testing.sh
source "$(dirname "${BASH_SOURCE[0]}")/testing.sh"

# Some fields are printed only when there is something to say, so each of these runs ends in another way.
{
  exits_with 0 tarry-sim run --json "$samples/scenarios/idle-fault.toml"
  exits_with 0 tarry-sim run --json "$samples/scenarios/negative.toml"
  exits_with 1 tarry-sim run --json "$samples/interface/every-check.toml"
  # The release could not judge this run. One that still cannot be judged shows the field `error`.
  exits_with 0 tarry-sim run --json "$samples/interface/too-large.toml"
  sed '1a cluster.latency = "1m"' "$samples/interface/too-large.toml" >unreachable.toml
  exits_with 3 tarry-sim run --json unreachable.toml
  # Without gnuplot on the path, there is a warning.
  exits_with 0 env PATH="$build/bin" tarry-sim run --json "$samples/scenarios/idle-fault.toml" --out out
} >results
json-fields <results >run-fields
keeps_every_line interface/run-fields.txt run-fields

{
  exits_with 0 tarry-sim explore --json --runs 1 --config "$samples/examples/tarry.toml"
  exits_with 1 tarry-sim explore --json --runs 20 --jobs 1 --subject recipe-pause-seek --shrink-for 0s
} >results
json-fields <results >explore-fields
keeps_every_line interface/explore-fields.txt explore-fields
