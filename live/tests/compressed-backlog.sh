#!/usr/bin/env bash
# Tests that a backlog of 1 GB, which zstd shrinks several hundred times, does not fill the memory.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic dense-in 1
create_topic dense-out 1
value=$(printf '%010000d' 0)
{ yes "k:$value" || true; } | head -n 100000 | produce dense-in -z zstd -H tarry-delay=1h -X linger.ms=200
for kind in "delay = '1h'" "schedule = 'tarry'"; do
  metrics=127.0.0.1:$(free_port)
  write_route '[engine]' 'max_buffered = "64MiB"' -- "from = 'dense-in'" "to = 'dense-out'" "$kind" "name = '${kind%% *}'"
  start_tarry route.toml --metrics "$metrics"
  # A fixed delay fills its buffer. A schedule route goes on until it has stored the whole backlog.
  for pending in '[2-9][0-9]{4}|100000' '[4-9][0-9]{4}|100000' '[6-9][0-9]{4}|100000' '[89][0-9]{4}|100000' 100000; do
    eventually page_matches "$metrics/metrics" "^tarry_(pending.* ($pending)|buffered_bytes.* [3-6][0-9]{7})$"
  done
  sleep 3
  peak_mb=$(awk '/^VmHWM/ { print int($2 / 1024) }' "/proc/${started[-1]}/status")
  stop_tarry
  echo "measured: $kind: $peak_mb MB at the peak"
  ((peak_mb < 256)) || fail "it took $peak_mb MB"
done
