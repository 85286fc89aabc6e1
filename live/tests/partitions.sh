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
has_grown() { kcat -L -b "$brokers" -t "$1" | grep -q 'with 7 partitions'; }
grow() { kafka_tool TopicCommand --alter --topic "$1" --partitions 7 >/dev/null && eventually has_grown "$1"; }
grow grown-in
numbered 2001 2400 | kcat -P -b "$brokers" -t grown-in -K:
start_tarry -b "$brokers" --from grown-in --to grown-out
eventually has_records grown-out 2400
stop_tarry
is_in_order() { consume grown-out '%k %s' | awk '$2 < last[$1] { wrong++ } { last[$1] = $2 } END { exit wrong > 0 }'; }
is_in_order || fail "a key of the first backlog is out of order"

# The same for a route that has run before.
create_topic regrown-in 3
start_tarry -b "$brokers" --from regrown-in --to grown-out
numbered 3001 3100 | produce regrown-in
eventually has_records grown-out 2500
stop_tarry
numbered 3101 5000 | produce regrown-in
grow regrown-in
numbered 5001 5400 | produce regrown-in
start_tarry -b "$brokers" --from regrown-in --to grown-out
eventually has_records grown-out 4800
stop_tarry
is_in_order || fail "a key is out of order after the source grew"
