#!/usr/bin/env bash
# Tests exactly-once when an EndTxn request is held up in the network, and arrives during a later transaction whose
# instance is then killed (KAFKA-17754). No record may be repeated.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic overtaken-in 1
create_topic overtaken-out 1
coproc proxy { exec "$kafka" java "$root/live/DelayEndTxn.java" "$brokers" 2>proxy.log; }
started+=($!)
read -r -u "${proxy[0]}" proxied_brokers
route=('transaction.timeout.ms = 20000' -- "from = 'overtaken-in'" "to = 'overtaken-out'" "guarantee = 'exactly-once'")

brokers=$proxied_brokers write_route "${route[@]}"
start_tarry route.toml
written=0
write_next() { echo k:$((++written)) >record && produce overtaken-in <record; }
has_delivered_late_request() { write_next && read -r -t 2 -u "${proxy[0]}"; }
eventually has_delivered_late_request
kill -KILL "${started[-1]}"

write_route "${route[@]}"
start_tarry route.toml
write_next
has_last() { consume overtaken-out %s | grep -qx $written; }
eventually has_last
stop_tarry
diff <(consume overtaken-out %s) <(seq $written) || fail "the target does not have each record once"
