#!/usr/bin/env bash
# Prints "scenario seed digest" for every file under scenarios/, on three seeds.
#
#   compatibility/digests.sh TARRY_SIM [FLAG...]
#
# A digest covers a run's history and every byte on the wire, with its time. So if two builds print the same lines,
# they behaved the same in all those runs. Further flags, such as --jobs 1, go to `tarry-sim run`.
set -euo pipefail
(($# > 0)) || { echo "usage: $0 TARRY_SIM [FLAG...]" >&2; exit 2; }
simulator=$(realpath "$(command -v "$1")")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Each file is run by itself, because a result names only the file's stem, which two folders may share.
failed=0
while read -r scenario; do
  "$simulator" run "$scenario" --seeds 3 --json "${@:2}" </dev/null |
    sed -E "s|.*\"seed\":([0-9]+),.*\"digest\":\"([^\"]*)\".*|$scenario \1 \2|" || {
    echo "$scenario did not pass" >&2
    failed=1
  }
done < <(find scenarios -name '*.toml' | LC_ALL=C sort)
exit "$failed"
