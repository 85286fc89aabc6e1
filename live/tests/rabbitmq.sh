#!/usr/bin/env bash
# 100,000 records go to RabbitMQ over TLS, a fifth of them through each fault. None is lost, each key is in order, and
# a repeat has the id of its record.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

readonly part=20000 keys=500
rabbit() { "$root/build/bin/rabbit-tool" "$("$receivers" port amqp)" "$1" devices; }
create bridged 6
create bridged-dead 1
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

# refused PATTERN SETTING
refused() {
  start_with "$2" tarry.toml
  eventually logged "$1"
  stop
  if grep a-wrong-secret tarry.log; then fail "a password was logged"; fi
}
refused 'no connection.*SSL peer cert verification failed' TRUSTED=authority
refused 'no connection.*SSL peer cert verification failed' RABBIT_HOST=localhost
refused 'no connection.*ACCESS_REFUSED' RABBIT_PASSWORD=a-wrong-secret

figure() { curl -s --noproxy '*' "http://$metrics/metrics" | awk -v name="tarry_$1{" 'index($0, name) == 1 { print $2 }'; }
exceeds() { (($(figure "$1") > $2)); }
written=0
feed() {
  for ((batch = 0; batch < 50; batch++)); do
    seq $((written + batch * part / 50)) $((written + (batch + 1) * part / 50 - 1)) | awk -v keys=$keys '{ print "k" $1 % keys ":" $1 }'
    sleep 0.1
  done | kcat -P -b "$brokers" -t bridged -K: -X enable.idempotence=true
}
has_all() { rabbit drain >>queue.txt && (($(cut -d ' ' -f 3 queue.txt | sort -u | wc -l) >= written)); }
repeats() { echo $(($(wc -l <queue.txt) - written)); }

# through NAME MOST_REPEATS: the function of that name strikes and heals while a part of the records flows.
through() {
  local before delivered feeder
  before=$(repeats) delivered=$(figure delivered_total)
  feed &
  feeder=$!
  written=$((written + part))
  eventually exceeds delivered_total "$delivered"
  : >tarry.log
  "$1"
  wait "$feeder"
  eventually has_all
  eventually serves "$metrics/metrics" '^tarry_lag.* 0$'
  has_all
  echo "measured: $1: $(($(repeats) - before)) repeats"
  (($(repeats) - before <= $2)) || fail "$1 may repeat no more than $2"
}

restart() {
  "$receivers" stop
  eventually logged 'no connection.*socket'
  "$receivers" start
}

cuts() {
  for _ in 1 2 3; do "$receivers" cut; done
  logged 'no connection' || fail "no cut was noticed"
}

binding() {
  rabbit unbind
  eventually logged 'returned it: NO_ROUTE'
  rabbit bind
}

# It lasts longer than max.poll.interval.ms, and the backlog is larger than max_buffered.
alarm() {
  "$receivers" alarm
  eventually logged 'tried again.*blocked: low on memory'
  sleep 8
  serves "$metrics/readyz" '^ok' || fail "it is not ready"
  if logged 'lost [0-9]+ partitions|handing over'; then fail "Kafka was not polled"; fi
  if exceeds buffered_bytes $((4 << 20)); then fail "it holds more than max_buffered"; fi
  "$receivers" calm
}

stop_in_alarm() {
  "$receivers" alarm
  eventually logged 'blocked: low on memory'
  stop
  "$receivers" calm
  start tarry.toml
}

start tarry.toml
eventually serves "$metrics/readyz" '^ok'
: >queue.txt
# Each key has one message in flight at most.
through restart $keys
through cuts $((3 * keys))
through binding 0
through alarm 0
through stop_in_alarm $keys

consume bridged '%t/%p/%o device.%k %s' | sort >source.txt
sort -u queue.txt | cmp - source.txt || fail "the queue and the source differ in a record or an id"
awk '!seen[$1]++ { if ($2 in last && $3 < last[$2]) exit 1; last[$2] = $3 }' queue.txt || fail "a key is out of order"
echo "measured: $(wc -l <source.txt) records, none lost or out of order, $(repeats) repeats, each under its record's id"

printf 'k:%0300000d\n%0300d:v\nk:after\n' 0 0 | kcat -P -b "$brokers" -t bridged -K:
eventually has_records bridged-dead 2
consume bridged-dead %h >dead.txt
grep -aq 'PRECONDITION_FAILED - message size' dead.txt || fail "the large message lacks its reason"
grep -aq 'routing_key would take 307 bytes' dead.txt || fail "the long key lacks its reason"
got_past() { rabbit drain | grep -q ' device.k after$'; }
eventually got_past
stop
