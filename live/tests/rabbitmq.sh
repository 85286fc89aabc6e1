#!/usr/bin/env bash
# Sends 100,000 records to RabbitMQ over TLS, a fifth of them during each of five faults. No record may be lost, each
# key must stay in order, and a repeat must have the same record id as the first delivery.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

readonly part=20000 keys=500
rabbit() { "$root/build/bin/rabbit-tool" "$("$receivers" port amqp)" "$1" devices; }
create_topic bridged 6
create_topic bridged-dead 1
rabbit bind
metrics=127.0.0.1:$(free_port)
cat >tarry.toml <<EOF
[kafka]
bootstrap.servers = "$brokers"
session.timeout.ms = 6000
heartbeat.interval.ms = 1000
max.poll.interval.ms = 10000

[engine]
metrics = "$metrics"
max_buffered = "4MiB"

[[route]]
from = "bridged"
to = "amqps://guest:\${RABBIT_PASSWORD:-guest}@\${RABBIT_HOST:-127.0.0.1}:$("$receivers" port amqps)"
partitioner = "crc32"
timeout = "4s"
retry = { max_backoff = "1s" }
dead_letter = "bridged-dead"
amqp = { exchange = "devices", routing_key = "device.{key}" }
tls = { ca = "$certificates/\${TRUSTED:-server}.pem", certificate = "$certificates/client.pem", key = "$certificates/client.key" }
EOF

# expect_no_connection PATTERN NAME=VALUE: with that environment variable, connecting must fail and log the pattern.
expect_no_connection() {
  start_tarry_with_env "$2" tarry.toml
  eventually has_logged "$1"
  stop_tarry
  if grep a-wrong-secret tarry.log; then fail "a password was logged"; fi
}
expect_no_connection 'no connection.*SSL peer cert verification failed' TRUSTED=authority
expect_no_connection 'no connection.*SSL peer cert verification failed' RABBIT_HOST=localhost
expect_no_connection 'refuses the login.*ACCESS_REFUSED' RABBIT_PASSWORD=a-wrong-secret

metric() { curl -s --noproxy '*' "http://$metrics/metrics" | awk -v name="tarry_$1{" 'index($0, name) == 1 { print $2 }'; }
metric_exceeds() { (($(metric "$1") > $2)); }
written=0
produce_part() {
  for ((batch = 0; batch < 50; batch++)); do
    seq $((written + batch * part / 50)) $((written + (batch + 1) * part / 50 - 1)) | awk -v keys=$keys '{ print "k" $1 % keys ":" $1 }'
    sleep 0.1
  done | kcat -P -b "$brokers" -t bridged -K: -X enable.idempotence=true
}
has_all() { rabbit drain >>queue.txt && (($(cut -d ' ' -f 3 queue.txt | sort -u | wc -l) >= written)); }
repeats() { echo $(($(wc -l <queue.txt) - written)); }

# survive_fault FUNCTION MAX_REPEATS: produces one part of the records. Meanwhile the function injects and heals a fault.
survive_fault() {
  local before delivered feeder
  before=$(repeats) delivered=$(metric delivered_total)
  produce_part &
  feeder=$!
  written=$((written + part))
  eventually metric_exceeds delivered_total "$delivered"
  : >tarry.log
  "$1"
  wait "$feeder"
  eventually has_all
  eventually page_matches "$metrics/metrics" '^tarry_lag.* 0$'
  has_all
  echo "measured: $1: $(($(repeats) - before)) repeats"
  (($(repeats) - before <= $2)) || fail "$1 may repeat no more than $2"
}

restart_rabbitmq() {
  "$receivers" stop
  eventually has_logged 'no connection.*socket'
  "$receivers" start
}

cut_connections() {
  for _ in 1 2 3; do "$receivers" cut; done
  has_logged 'no connection' || fail "no cut was noticed"
}

remove_binding() {
  rabbit unbind
  eventually has_logged 'returned it: NO_ROUTE'
  rabbit bind
}

# The alarm lasts longer than max.poll.interval.ms, and the backlog is larger than max_buffered.
memory_alarm() {
  "$receivers" alarm
  eventually has_logged 'must wait.*blocked: low on memory'
  sleep 8
  page_matches "$metrics/readyz" '^ok' || fail "it is not ready"
  if has_logged 'lost [0-9]+ partitions|handing over'; then fail "Kafka was not polled"; fi
  if metric_exceeds buffered_bytes $((4 << 20)); then fail "it holds more than max_buffered"; fi
  "$receivers" calm
}

stop_in_alarm() {
  "$receivers" alarm
  eventually has_logged 'blocked: low on memory'
  stop_tarry
  "$receivers" calm
  start_tarry tarry.toml
}

start_tarry tarry.toml
eventually page_matches "$metrics/readyz" '^ok'
: >queue.txt
# Each key has one message in flight at most.
survive_fault restart_rabbitmq $keys
survive_fault cut_connections $((3 * keys))
survive_fault remove_binding 0
survive_fault memory_alarm 0
survive_fault stop_in_alarm $keys

consume bridged '%t/%p/%o@%T device.%k %s' | sort >source.txt
sort -u queue.txt | cmp - source.txt || fail "the queue and the source differ in a record or an id"
awk '!seen[$1]++ { if ($2 in last && $3 < last[$2]) exit 1; last[$2] = $3 }' queue.txt || fail "a key is out of order"
echo "measured: $(wc -l <source.txt) records, none lost or out of order, $(repeats) repeats, each under its record's id"

printf 'k:%0300000d\n%0300d:v\nk:after\n' 0 0 | kcat -P -b "$brokers" -t bridged -K:
eventually has_records bridged-dead 2
consume bridged-dead %h >dead.txt
grep -aq 'PRECONDITION_FAILED - message size' dead.txt || fail "the large message lacks its reason"
grep -aq 'routing_key would take 307 bytes' dead.txt || fail "the long key lacks its reason"
has_next_record() { rabbit drain | grep -q ' device.k after$'; }
eventually has_next_record

echo k:v | produce bridged -H x-amqp-1.0-properties=junk -H x-basic-type=junk -H CC=elsewhere
has_headers() { rabbit headers >>headers.txt && [[ -s headers.txt ]]; }
eventually has_headers
[[ $(grep -v ^tarry- headers.txt | LC_ALL=C sort | xargs) == '%43C %78-amqp-1.0-properties %78-basic-type' ]] ||
  fail "RabbitMQ got a header that it acts on"
stop_tarry
