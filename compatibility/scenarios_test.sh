#!/usr/bin/env bash
# A release's scenario files still pass, and each of their keys still has its value.
set -euo pipefail
# shellcheck source=compatibility/testing.sh
source "$(dirname "${BASH_SOURCE[0]}")/testing.sh"

exits_with 0 tarry-sim run "$samples"/scenarios/*.toml --jobs 1

# as_understood SCENARIO
# Prints the scenario as tarry-sim understood it. `shrink` saves that for any run that fails, and every run of the
# subject "quitter" fails. Comments, and the folder of a traffic capture, differ from run to run and are left out.
as_understood() {
  exits_with 1 library shrink "$1" --subject quitter --shrink-for 0s --jobs 1 --out shrunk >shrink.log
  sed -E '/^#/d; s|^file = ".*/|file = "../|' "shrunk/$(basename "$1" .toml)-exit.toml"
}

for name in faults replay schedules targets; do
  as_understood "$samples/scenarios/$name.toml" >understood
  keeps_every_line "scenarios/saved/$name.toml" understood
  # Users also keep the files that `shrink` and `explore` saved.
  as_understood "$samples/scenarios/saved/$name.toml" >understood
  keeps_every_line "scenarios/saved/$name.toml" understood
done
