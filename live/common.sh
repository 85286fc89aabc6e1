# shellcheck shell=bash
# What the live tests share. Each runs from the repository's root, and works in a folder of its own.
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
started=()
finish() {
  kill -KILL "${started[@]}" 2>/dev/null || true
  rm -rf "$PWD"
}
trap finish EXIT

fail() {
  echo "FAILED: $*" >&2
  tail -n 20 ./*.log >&2 || true
  exit 1
}

# eventually COMMAND...: waits up to two minutes for it to succeed.
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || fail "it never came to hold: $*"
    sleep 0.5
  done
}

# expect CODE PATTERN COMMAND...
expect() {
  local code=0
  "${@:3}" >last.log 2>&1 || code=$?
  ((code == $1)) || fail "exit code $code, not $1: ${*:3}"
  grep -Eq -- "$2" last.log || fail "no \"$2\" from: ${*:3}"
}

# tool CLASS ARGUMENT...: one of Kafka's own commands.
tool() { "$kafka" java "org.apache.kafka.tools.$1" --bootstrap-server "$brokers" "${@:2}"; }

# create NAME PARTITIONS [SETTING]
create() { tool TopicCommand --create --topic "$1" --partitions "$2" ${3:+--config "$3"} >/dev/null; }

# consume TOPIC FORMAT
consume() { kcat -C -b "$brokers" -t "$1" -e -q -f "$2\n"; }
has_records() { (($(consume "$1" %o | wc -l) == $2)); }

# start ARGUMENT...: runs tarry in the background, logging to tarry.log.
start() { start_with -- "$@"; }

# start_with NAME=VALUE ARGUMENT...
start_with() {
  : >tarry.log
  env "$1" "$tarry" run "${@:2}" 2>>tarry.log &
  started+=($!)
}

logged() { grep -Eq -- "$1" tarry.log; }

stop() {
  kill -TERM "${started[-1]}"
  wait "${started[-1]}" || fail "exit code $? on SIGTERM"
  unset 'started[-1]'
}

free_port() {
  local port=$((20000 + RANDOM % 10000))
  while (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do port=$((port + 1)); done
  echo "$port"
}

# serves ADDRESS PATTERN
serves() { curl -s --noproxy '*' "http://$1" | grep -Eq -- "$2"; }
