#!/usr/bin/env bash
# Tests records that are too large for the target. A burst of them does not hold up the healthy keys. One that fits
# its source only because it is compressed is delivered.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic bulky-in 1
create_topic bulky-out 1 max.message.bytes=5000
create_topic bulky-dead 1
{
  for i in {1..300}; do printf 'large-%d:%s\n' "$i" "$(head -c 7500 /dev/urandom | base64 -w0)"; done
  seq -f 'healthy-%g:v' 20
} | produce bulky-in
write_route "from = 'bulky-in'" "to = 'bulky-out'" "dead_letter = 'bulky-dead'"
began=$SECONDS
start_tarry route.toml
eventually has_records bulky-out 20
echo "measured: the healthy records arrived $((SECONDS - began)) s after the start"
eventually has_records bulky-dead 300
stop_tarry

create_topic packed-in 1
create_topic packed-out 1
printf '%02000000d' 0 >value
kcat -P -b "$brokers" -t packed-in -z zstd -X message.max.bytes=4000000 value
for guarantee in at-least-once exactly-once; do
  delivered=$((${delivered:-0} + 1))
  write_route "from = 'packed-in'" "to = 'packed-out'" "guarantee = '$guarantee'" "name = '$guarantee'" "start = 'earliest'"
  start_tarry route.toml
  eventually has_records packed-out $delivered
  stop_tarry
done
[[ $(consume packed-out %S | xargs) == '2000000 2000000' ]] || fail "the compressed record changed"
