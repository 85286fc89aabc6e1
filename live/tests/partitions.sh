#!/usr/bin/env bash
# Tests that records from Kafka's Java producer and from kcat keep their partition number, if the source and the target
# have the same partition count. Also tests the order of a backlog that was written across an expansion.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

for topic in java-in java-out kcat-in kcat-out; do create_topic "$topic" 7; done
for i in {1..200}; do echo "clé-$i:value $i"; done >records
LC_ALL=C.UTF-8 kafka_tool ConsoleProducer --topic java-in --reader-property parse.key=true --reader-property key.separator=: <records
kcat -P -b "$brokers" -t kcat-in -K: <records

# forward PRODUCER ARGUMENT...: forwards that producer's topic, and checks that no record changed its partition.
forward() {
  start_tarry -b "$brokers" --from "$1-in" --to "$1-out" "${@:2}"
  eventually has_records "$1-out" 200
  stop_tarry
  diff <(consume "$1-in" '%p %k %s' | sort) <(consume "$1-out" '%p %k %s' | sort) || fail "$1's keys moved"
}
forward java
forward kcat -X partitioner=consistent_random

# The route first runs after the source has grown. kcat places keys by CRC32, and the route does not say so.
create_topic grown-in 3
create_topic grown-out 1
numbered() { for ((i = $1; i <= $2; i++)); do echo "key-$((i % 40)):$i"; done; }
numbered 1 2000 | kcat -P -b "$brokers" -t grown-in -K:
kafka_tool TopicCommand --alter --topic grown-in --partitions 7 >/dev/null
has_grown() { kcat -L -b "$brokers" -t grown-in | grep -q 'with 7 partitions'; }
eventually has_grown
numbered 2001 2400 | kcat -P -b "$brokers" -t grown-in -K:
start_tarry -b "$brokers" --from grown-in --to grown-out
eventually has_records grown-out 2400
stop_tarry
consume grown-out '%k %s' | awk '$2 < last[$1] { wrong++ } { last[$1] = $2 } END { exit wrong > 0 }' ||
  fail "a key of the backlog is out of order"
