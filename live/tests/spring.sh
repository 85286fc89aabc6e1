#!/usr/bin/env bash
# Tests that records which Spring Kafka itself put on a retry topic are delivered at the due times that Spring gave
# them.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

jars=$root/build/kafka/spring
"$root/live/jars.sh" "$root/live/spring/pom.xml" "$jars"
create_topic payments 3
create_topic payments-retry 3
create_topic payments-again 3 message.timestamp.type=LogAppendTime
for i in {1..20}; do echo "key-$i:value $i"; done | kcat -P -b "$brokers" -t payments -K:

start_tarry -b "$brokers" --from payments-retry --to payments-again --schedule spring
eventually has_logged 'took 3 partitions'
timeout 240 java -XX:TieredStopAtLevel=1 -cp "$jars/*" "$root/live/spring/Retry.java" "$brokers" 20 >due 2>spring.log ||
  fail "Spring did not retry its records"
eventually has_records payments-again 20
stop_tarry
join <(sort due) <(consume payments-again '%k %T' | sort) >arrivals
awk '$3 >= $2 && $3 < $2 + 4000 { timely++ } END { exit timely != 20 }' arrivals || fail "early or late: $(cat arrivals)"
