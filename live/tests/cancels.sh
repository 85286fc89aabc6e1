#!/usr/bin/env bash
# Tests cancels from a producer with another partitioner than that of the schedules. No cancelled record may fire.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

kafka_tool TopicCommand --create --topic mixed-in --partitions 6 --replication-factor 2 >/dev/null
create_topic mixed-out 1
write_route "from = 'mixed-in'" "to = 'mixed-out'" "schedule = 'tarry'"
start_tarry route.toml
eventually has_logged 'took 6 partitions'
kcat -L -b "$brokers" -t tarry.mixed-in.schedules | grep -q 'replicas: .,., ' || fail "the store is not replicated as its source is"
seq -f 'order-%02g:v' 80 | produce mixed-in -X partitioner=murmur2_random -H tarry-delay=15s -H tarry-id=unpaid
sleep 1
seq -f 'order-%02g:' 60 | produce mixed-in -H tarry-cancel=unpaid
echo last:v | produce mixed-in -H tarry-delay=20s
has_last() { consume mixed-out %k | grep -q last; }
eventually has_last
stop_tarry
diff <(consume mixed-out %k | sort) <(echo last && seq -f 'order-%02g' 61 80) || fail "the wrong orders fired"
