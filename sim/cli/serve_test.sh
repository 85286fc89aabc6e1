#!/usr/bin/env bash
# Tests `tarry-sim serve`, with kcat as the client. live/clients/run.sh tries many other clients.
set -euo pipefail
# shellcheck source=sim/cli/testing.sh
source sim/cli/testing.sh

server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$work"' EXIT

# start_server ARGUMENT...: sets `server` and `brokers`.
start_server() {
  mkfifo first-line
  "$simulator" serve "$@" >first-line 2>output &
  server=$!
  read -r word brokers <first-line
  rm first-line
  [[ $word == brokers && $brokers =~ ^127\.0\.0\.1:[0-9]+(,127\.0\.0\.1:[0-9]+)*$ ]] || fail "the first line is: $word $brokers"
}

stop_server() {
  kill -TERM "$server"
  wait "$server" || fail "exit code $? on SIGTERM"
  server=
}

# With no file, a topic is created on first use. A client that talks nonsense loses only its own connection.
start_server
first=${brokers%%,*}
printf 'GET / HTTP/1.1\r\n\r\n' >"/dev/tcp/${first/://}"
head -c 3000000 /dev/urandom >value
kcat -P -b "$brokers" -t notes -X message.max.bytes=4000000 value 2>refusal && fail "a topic took more than Kafka's default limit"
has refusal 'too large'
echo hello | kcat -P -b "$brokers" -t notes
[[ $(kcat -C -b "$brokers" -t notes -e -q) == hello ]] || fail "the record was not read back"
expect 2 "cannot listen on port ${first#*:}" serve --port "${first#*:}"
stop_server

# A file needs no route. Its faults count from the start, and its topics have no limit.
cat >cluster.toml <<'TOML'
cluster = { brokers = 1 }
topic = { name = "orders", partitions = 1 }
fault = [{ kind = "sink-fail", at = "0s", mode = "reject", key = "poison" }, { kind = "expand", at = "1s", topic = "orders", partitions = 2 }]
TOML
start_server cluster.toml
echo poison:1 | kcat -P -b "$brokers" -t orders -K: 2>refusal && fail "the fault let its key through"
kcat -P -b "$brokers" -t orders -X message.max.bytes=4000000 value
kcat -C -b "$brokers" -t orders -e -q -D '' | cmp - value || fail "the large record has changed"
until kcat -L -b "$brokers" -t orders | grep -q 'with 2 partitions'; do sleep 0.1; done
kcat -L -b "$brokers" -t absent | grep -q 'Unknown topic' || fail "a topic was created that the file does not have"
stop_server

scenario crash.toml '[[fault]]' 'kind = "crash"' 'at = "5s"' 'instance = 1'
expect 2 'the crash at 5s cannot be served' serve crash.toml
