#!/usr/bin/env bash
# Tests an exactly-once route under a quota of 50 kB a second. Its backlog of 2.4 MB must arrive.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic metered-in 1
create_topic metered-out 1
kafka_tool ConfigCommand --alter --client metered --add-config producer_byte_rate=50000 >/dev/null
for i in {1..600}; do printf 'k%d:%s\n' $((i % 100)) "$(head -c 3000 /dev/urandom | base64 -w0)"; done | produce metered-in
write_route 'client.id = "metered"' -- "from = 'metered-in'" "to = 'metered-out'" "guarantee = 'exactly-once'"
began=$SECONDS
start_tarry route.toml
has_all() { sleep 2 && has_records metered-out 600; }
eventually has_all
echo "measured: 600 records in $((SECONDS - began)) s"
stop_tarry
