#!/usr/bin/env bash
# run.sh [CLIENT...]: has real Kafka clients talk to `tarry-sim serve`, or all of those below if none is named.
# `./dev clients` first installs what they need.
#
# Each client writes the same twenty records to a topic, reads them in a group of the topic's name, prints them, and
# commits. kcat then joins that group, and must find nothing left to read.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=live/common.sh
source live/common.sh
readonly here=$root/live/clients

for i in {1..20}; do echo "key-$i:value-$i"; done >records

# Each function takes the topic.
console() {
  kafka_tool ConsoleProducer --topic "$1" --reader-property parse.key=true --reader-property key.separator=: <records
  kafka_tool consumer.ConsoleConsumer --topic "$1" --group "$1" --from-beginning --max-messages 20 \
    --formatter-property print.key=true --formatter-property key.separator=: --command-property "group.protocol=$2"
}
console-classic() { console "$1" classic; }
console-consumer() { console "$1" consumer; }

# kafka_clients JARS TOPIC GROUP_PROTOCOL
kafka_clients() { java -XX:TieredStopAtLevel=1 -cp "$1/*" "$here/Client.java" "$brokers" "${@:2}"; }
java-3() { "$root/live/jars.sh" "$here/pom.xml" "$root/build/kafka/clients-3" && kafka_clients "$root/build/kafka/clients-3" "$1" classic; }
java-4-classic() { kafka_clients "$root/build/kafka/libs" "$1" classic; }
java-4-consumer() { kafka_clients "$root/build/kafka/libs" "$1" consumer; }

python() { "$root/build/python/bin/python" "$here/client.py" "$brokers" "$1"; }
franz-go() { "$root/build/bin/go-client" franz-go "$brokers" "$1"; }
sarama() { "$root/build/bin/go-client" sarama "$brokers" "$1"; }

read_in_group() { kcat -b "$brokers" -G "$1" -X auto.offset.reset=earliest -e -q -K: "$1"; }
kcat-client() { kcat -P -b "$brokers" -t "$1" -K: <records && read_in_group "$1"; }

clients=("$@")
(($# > 0)) || clients=(console-{classic,consumer} java-{3,4-classic,4-consumer} python franz-go sarama kcat-client)

"$root/live/jars.sh" "$root/live/pom.xml" "$root/build/kafka/libs"
"$root/build/bin/tarry-sim" serve >addresses 2>serve.log &
started+=($!)
eventually grep -q '^brokers ' addresses
brokers=$(cut -d' ' -f2 addresses)

for client in "${clients[@]}"; do
  "$client" "$client" >"$client.out" 2>client.log &
  started+=($!)
  eventually eval "! kill -0 $! 2>/dev/null"
  wait "${started[-1]}" || fail "$client failed"
  unset 'started[-1]'
  diff <(sort records) <(sort "$client.out") >&2 || fail "$client did not read what it wrote"
  [[ -z $(read_in_group "$client") ]] || fail "$client did not commit"
  echo "measured: $client wrote, read in a group and committed"
done
[[ ! -s serve.log ]] || fail "the cluster refused a request"
