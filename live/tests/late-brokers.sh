#!/usr/bin/env bash
# Tests that an instance waits for brokers that are down when it starts. This test stops a broker, so it must run alone.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

for topic in early-in early-out; do create_topic "$topic" 1; done
echo waited | kcat -P -b "$brokers" -t early-in
"$kafka" stop 3
metrics=127.0.0.1:$(free_port)
start_tarry -b "${brokers##*,}" --from early-in --to early-out --metrics "$metrics"
eventually grep -q "waiting, because no broker answers at ${brokers##*,}: .*Connection refused" tarry.log
page_matches "$metrics/healthz" '^ok' || fail "it is not healthy while it waits"
page_matches "$metrics/readyz" 'not in its group' || fail "it is ready with no broker"
"$kafka" start 3
eventually has_records early-out 1
stop_tarry
