# shellcheck shell=bash
# Variables and functions for the tests in live/tests. A test is started from the repository's root. Sourcing this file
# moves it to a temporary folder, which is deleted when the test ends.
root=$PWD
kafka=$root/live/kafka.sh
tarry=$root/build/bin/tarry
# shellcheck disable=SC2034 # For the tests of the sinks.
receivers=$root/live/receivers.sh certificates=$root/build/receivers/run
brokers=$("$kafka" brokers)
# shellcheck disable=SC2034 # For the tests that use SASL_SSL.
secure_broker=127.0.0.1:$((${brokers##*:} + 1))
export KAFKA_CA=$root/build/kafka/run/ca.pem KAFKA_PASSWORD=only-for-the-live-tests

cd "$(mktemp -d)" || exit
started=() # The process ids of the instances that are running in the background.
clean_up() {
  kill -KILL "${started[@]}" 2>/dev/null || true
  rm -rf "$PWD"
}
trap clean_up EXIT

fail() {
  echo "FAILED: $*" >&2
  tail -n 20 ./*.log >&2 || true
  exit 1
}

# eventually COMMAND...: repeats the command until it succeeds, and fails the test after two minutes.
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || fail "it never came to hold: $*"
    sleep 0.5
  done
}

# expect_exit CODE PATTERN COMMAND...: the command must exit with that code, and its output must match the pattern.
expect_exit() {
  local code=0
  "${@:3}" >last.log 2>&1 || code=$?
  ((code == $1)) || fail "exit code $code, not $1: ${*:3}"
  grep -Eq -- "$2" last.log || fail "no \"$2\" from: ${*:3}"
}

# kafka_tool CLASS ARGUMENT...: runs one of Kafka's own command-line tools.
kafka_tool() { "$kafka" java "org.apache.kafka.tools.$1" --bootstrap-server "$brokers" "${@:2}"; }

# create_topic NAME PARTITIONS [SETTING]
create_topic() { kafka_tool TopicCommand --create --topic "$1" --partitions "$2" ${3:+--config "$3"} >/dev/null; }

delete_topic() { kafka_tool TopicCommand --delete --topic "$1" >/dev/null; }

# produce TOPIC KCAT_ARGUMENT...: writes one record for each line KEY:VALUE of the input.
produce() { kcat -P -b "$brokers" -t "$1" -K: "${@:2}"; }

# write_route LINE...: writes route.toml, with one route that has these lines. Lines before "--" go into [kafka].
write_route() {
  [[ " $* " == *" -- "* ]] || set -- -- "$@"
  printf '%s\n' '[kafka]' "bootstrap.servers = \"$brokers\"" 'session.timeout.ms = 6000' 'heartbeat.interval.ms = 1000' "$@" |
    sed 's/^--$/[[route]]/' >route.toml
}

# consume TOPIC FORMAT: prints one line for each record of the topic, in a kcat format.
consume() { kcat -C -b "$brokers" -t "$1" -e -q -f "$2\n"; }

# has_records TOPIC COUNT: whether the topic holds exactly that many records.
has_records() { (($(consume "$1" %o | wc -l) == $2)); }

# start_tarry ARGUMENT...: starts `tarry run` in the background. Its log replaces tarry.log.
start_tarry() { start_tarry_with_env -- "$@"; }

# start_tarry_with_env NAME=VALUE ARGUMENT...: the same, with one more environment variable.
start_tarry_with_env() {
  : >tarry.log
  env "$1" "$tarry" run "${@:2}" 2>>tarry.log &
  started+=($!)
}

# has_logged PATTERN: whether a line of tarry.log matches.
has_logged() { grep -Eq -- "$1" tarry.log; }

# Stops the instance that was started last, which must exit with the code 0.
stop_tarry() {
  kill -TERM "${started[-1]}"
  wait "${started[-1]}" || fail "exit code $? on SIGTERM"
  unset 'started[-1]'
}

free_port() {
  local port=$((20000 + RANDOM % 10000))
  while (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do port=$((port + 1)); done
  echo "$port"
}

# page_matches HOST:PORT/PATH PATTERN: whether the body of an HTTP GET matches.
page_matches() { curl -s --noproxy '*' "http://$1" | grep -Eq -- "$2"; }
