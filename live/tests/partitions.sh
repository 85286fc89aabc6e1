#!/usr/bin/env bash
# Tests that records from Kafka's Java producer and from kcat keep their partition number, if the source and the target
# have the same partition count.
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
if grep 'is not where' tarry.log; then fail "Java's keys were taken for misplaced"; fi
# kcat's own default is CRC32. The route still assumes that its source uses murmur2, and must warn about that.
forward kcat -X partitioner=consistent_random
grep -q 'set partitioner = "crc32"' tarry.log || fail "the wrong partitioner went unmentioned"
