#!/usr/bin/env bash
# Brokers that are down at the start are waited for. It stops a broker, so it must run alone.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

for topic in early-in early-out; do create "$topic" 1; done
echo waited | kcat -P -b "$brokers" -t early-in
"$kafka" stop 3
metrics=127.0.0.1:$(free_port)
start -b "${brokers##*,}" --from early-in --to early-out --metrics "$metrics"
eventually grep -q "waiting, because no broker answers at ${brokers##*,}: .*Connection refused" tarry.log
serves "$metrics/healthz" '^ok' || fail "it is not healthy while it waits"
serves "$metrics/readyz" 'not in its group' || fail "it is ready with no broker"
"$kafka" start 3
eventually has_records early-out 1
stop
