#!/usr/bin/env bash
# Tests topics that are deleted under a running route. Tarry creates none of them again, and says which is gone. A
# source that is made anew is read from its start. A route that seems to have lost its offsets is refused.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

for topic in remade-in remade-out; do create_topic $topic 1; done
route=("from = 'remade-in'" "to = 'remade-out'")
write_route 'topic.metadata.refresh.interval.ms = 2000' -- "${route[@]}"
seq -f 'k:old-%g' 10 | produce remade-in
start_tarry route.toml
eventually has_records remade-out 10
delete_topic remade-in
create_topic remade-in 1
seq -f 'k:new-%g' 30 | produce remade-in
has_all_new() { (($(consume remade-out %s | sort -u | grep -c new) == 30)); }
eventually has_all_new
has_logged 'error .*remade-in' || fail "the new source was not reported"
stop_tarry

write_route "${route[@]}" "group = 'mistyped'"
expect_exit 2 'has no offsets, but remade-out holds records from remade-in' "$tarry" run route.toml
write_route "${route[@]}" "group = 'mistyped'" "start = 'latest'"
expect_exit 0 'with 0 records of remade-in to read' "$tarry" check route.toml

write_route 'topic.metadata.refresh.interval.ms = 2000' -- "${route[@]}" "schedule = 'tarry'" "name = 'remade'" "start = 'latest'"
start_tarry route.toml
eventually has_logged 'took 1 partitions'
echo k:pending | produce remade-in -H tarry-delay=1h
eventually has_records tarry.remade.schedules 1
cp route.toml running.toml
write_route "${route[@]}" "schedule = 'tarry'" "name = 'renamed'"
expect_exit 2 'tarry.remade.schedules holds schedules from remade-in' "$tarry" check route.toml

delete_topic 'remade-out|tarry.remade.schedules'
echo k:due | produce remade-in -H tarry-delay=0s
echo k:later | produce remade-in -H tarry-delay=1h
eventually has_logged 'the topic remade-out is gone'
eventually has_logged 'the topic tarry.remade.schedules is gone'
sleep 5
if kcat -L -b "$brokers" | grep -E '"(remade-out|tarry.remade.schedules)"'; then fail "a deleted topic was created again"; fi
