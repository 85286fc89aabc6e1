# shellcheck shell=bash
# Sourced by the command-line tests, which then run in a folder of their own.
simulator=$1
export repository=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1

fail() { printf 'FAILED: %s\n' "$1"; cat output; exit 1; }

# scenario FILE LINE...: writes six lines, the last in a [[workload]], and then the others.
scenario() { printf '%s\n' '[[route]]' 'from = "in"' 'to = "out"' '[[workload]]' 'topic = "in"' 'records = 20' "${@:2}" >"$1"; }

# has FILE TEXT...
has() { for text in "${@:2}"; do grep -qF -- "$text" "$1" || fail "$1 lacks $text"; done; }

# expect EXIT_CODE PATTERN ARGUMENT...
expect() {
  local code=0
  "$simulator" "${@:3}" >output 2>&1 || code=$?
  [[ $code == "$1" ]] || fail "exit code $code, not $1, from: ${*:3}"
  grep -Eq -- "$2" output || fail "no '$2' from: ${*:3}"
}
