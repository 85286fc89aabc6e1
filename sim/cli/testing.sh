# shellcheck shell=bash
# Helpers for the command-line tests. A test sources this file from the root of the repository, with the path of
# tarry-sim as its first argument. The rest of the test runs in a temporary folder.
simulator=$1
export repository=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1

fail() { printf 'FAILED: %s\n' "$1"; cat output; exit 1; }

# scenario FILE LINE...: writes a minimal scenario, followed by the given lines. The minimal scenario has six lines,
# and ends inside its [[workload]] table.
scenario() { printf '%s\n' '[[route]]' 'from = "in"' 'to = "out"' '[[workload]]' 'topic = "in"' 'records = 20' "${@:2}" >"$1"; }

# has FILE TEXT...: fails unless the file contains every text.
has() { for text in "${@:2}"; do grep -qF -- "$text" "$1" || fail "$1 lacks $text"; done; }

# expect EXIT_CODE PATTERN ARGUMENT...: runs tarry-sim with the arguments, and fails unless it exits with that code
# and prints a line that matches the pattern. What it printed is left in the file "output".
expect() {
  local code=0
  "$simulator" "${@:3}" >output 2>&1 || code=$?
  [[ $code == "$1" ]] || fail "exit code $code, not $1, from: ${*:3}"
  grep -Eq -- "$2" output || fail "no '$2' from: ${*:3}"
}
