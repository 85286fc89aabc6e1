# shellcheck shell=bash
# Sourced by each *_test.sh here. They all take two arguments: a release's folder of samples, and the build folder.
samples=$(realpath "$1")
build=$(realpath "$2")
# The frozen programs come first, since bin/ has today's own-subject.
export LC_ALL=C.UTF-8 PATH="$build/compatibility/${samples##*/}:$build/compatibility:$build/bin:$PATH"

work=$(mktemp -d)
cd "$work" || exit 1

clean_up() {
  local job
  for job in $(jobs -p); do { kill -KILL "$job" && wait "$job"; } 2>/dev/null || true; done
  rm -rf "$work"
}
trap clean_up EXIT

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# exits_with CODE COMMAND...
# Passes the command's output on, and also shows it if the code is another.
exits_with() {
  local code=0
  "${@:2}" >last-output || code=$?
  cat last-output
  [[ $code == "$1" ]] || fail "exit code $code, not $1, from: ${*:2}"$'\n'"$(<last-output)"
}

# eventually COMMAND...
# Repeats the command until it succeeds. The limit is generous, for the sake of a busy machine.
eventually() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "this never succeeded: $*"
    sleep 0.1
  done
}

# Whether this run makes the samples that a new release lacks. It never replaces one.
should_freeze() { [[ -n ${TARRY_FREEZE:-} && ! -e $samples/$1 ]]; }

# keeps_every_line SAMPLE FILE
# The file has the sample's lines, in their order. It may have more, since a later release may add things.
keeps_every_line() {
  if should_freeze "$1"; then install -D -m 644 "$2" "$samples/$1"; fi
  [[ -s $samples/$1 ]] || fail "the sample $1 is missing or empty"
  local lost
  lost=$(diff --text --minimal --old-line-format=%L --new-line-format= --unchanged-line-format= "$samples/$1" "$2") ||
    (($? == 1)) || fail "$1 could not be compared with $2"
  [[ -z $lost ]] || fail "these lines of $1 are gone:"$'\n'"$lost"
}

# Starts tools/mock_broker.cpp, and sets `brokers` and `free_port`. What it receives goes to the file "forwarded".
start_mock_broker() {
  : >forwarded
  mock-broker >>forwarded &
  eventually test -s forwarded
  # shellcheck disable=SC2034 # The tests use both.
  read -r brokers free_port <forwarded
}
