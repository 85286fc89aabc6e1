#!/usr/bin/env bash
# Tests an unclean election that replaces records which the route has read. It stops brokers, so it must run alone.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

kafka_tool TopicCommand --create --topic forked-in --replica-assignment 1:2 --config min.insync.replicas=1 >/dev/null
create_topic forked-out 1
write_route "from = 'forked-in'" "to = 'forked-out'"
seq -f 'k:shared-%g' 5 | produce forked-in
"$kafka" stop 2
seq -f 'k:lost-%g' 10 | produce forked-in
start_tarry route.toml
eventually has_records forked-out 15
stop_tarry

"$kafka" stop 1
"$kafka" start 2
elect() { kafka_tool LeaderElectionCommand --election-type unclean --topic forked-in --partition 0 >/dev/null 2>&1; }
has_new_leader() { elect || true && kcat -L -b "$brokers" -t forked-in 2>/dev/null | grep -q 'leader 2'; }
eventually has_new_leader
"$kafka" start 1
seq -f 'k:new-%g' 30 | produce forked-in
start_tarry route.toml
eventually has_records forked-out 45
has_logged 'no longer has the records that were read from offset 5 on' || fail "the truncation was not reported"
stop_tarry
