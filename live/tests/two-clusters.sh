#!/usr/bin/env bash
# Tests a route from one cluster to another, through a restart of each. It starts both, with one broker each.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

first_port=${TARRY_KAFKA_PORT:-19092}
near() { TARRY_KAFKA_ALONE=1 TARRY_KAFKA_NAME=near TARRY_KAFKA_PORT=$((first_port + 40)) "$kafka" "$@"; }
far() { TARRY_KAFKA_ALONE=1 TARRY_KAFKA_NAME=far TARRY_KAFKA_PORT=$((first_port + 50)) "$kafka" "$@"; }
trap 'near down; far down; clean_up' EXIT
near up
far up
# on CLUSTER COMMAND...: runs one of the functions of common.sh on that cluster.
on() { brokers=$("$1" brokers) "${@:2}"; }

on near create_topic orders 3
cat >tarry.toml <<END
[kafka]
bootstrap.servers = "$(near brokers)"
session.timeout.ms = 6000
heartbeat.interval.ms = 1000

[clusters.dr]
bootstrap.servers = "$(far brokers)"

[[route]]
from = "orders"
to = "kafka://dr/orders"
ordering = "partition"
rate = 200
END
expect_exit 2 'does not exist in the cluster dr' "$tarry" check tarry.toml
on far create_topic orders 2
expect_exit 0 valid "$tarry" check tarry.toml
{ cat tarry.toml && echo 'guarantee = "exactly-once"'; } >exactly-once.toml
expect_exit 2 'exactly-once.* cannot reach the cluster "dr"' "$tarry" check exactly-once.toml

seq 4000 | awk '{ print "k" $1 % 20 ":" $1 }' | on near produce orders -X enable.idempotence=true
has_arrived() { (($(on far consume orders %s | sort -u | wc -l) >= $1)); }
start_tarry tarry.toml
eventually has_arrived 200
far stop 1
expect_exit 1 'the cluster dr does not answer' "$tarry" check tarry.toml
far start 1
eventually has_arrived 2500
near stop 1
near start 1
seq 4001 4500 | awk '{ print "k" $1 % 20 ":" $1 }' | on near produce orders -X enable.idempotence=true
eventually has_arrived 4500
stop_tarry
on far consume orders '%k %s' >arrived.txt
awk '!seen[$2]++ { if ($2 < last[$1]) exit 1; last[$1] = $2 }' arrived.txt || fail "a key is out of order"
echo "measured: 4500 records, none lost or out of order, $(($(wc -l <arrived.txt) - 4500)) repeats"
