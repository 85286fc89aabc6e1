#!/usr/bin/env bash
# Tests a group some of whose offsets are in a transaction that stays open. The other partitions flow. A static member
# that is fenced while it waits for those offsets exits.
set -euo pipefail
# shellcheck source=live/common.sh
source live/common.sh

create_topic hidden-in 6
create_topic hidden-out 1
write_route 'group.instance.id = "twin"' -- "from = 'hidden-in'" "to = 'hidden-out'" "ordering = 'none'"
write_to_each_partition() { for partition in {0..5}; do echo k:v | produce hidden-in -p "$partition"; done; }
write_to_each_partition
start_tarry route.toml
eventually has_records hidden-out 6
stop_tarry

coproc holder { exec "$kafka" java "$root/live/HoldOffsets.java" "$brokers" tarry.hidden-in hidden-in 0 1 2>holder.log; }
started+=($!)
read -r -u "${holder[0]}"
write_to_each_partition
start_tarry route.toml
eventually has_records hidden-out 10
eventually has_logged 'transaction'

fenced=${started[-1]}
start_tarry route.toml
has_exited() { ! kill -0 "$fenced" 2>/dev/null; }
eventually has_exited
code=0
wait "$fenced" || code=$?
((code == 1)) || fail "the fenced instance exited with $code"

has_records hidden-out 10 || fail "a partition was read while its offset was hidden"
echo abort >&"${holder[1]}"
eventually has_records hidden-out 12
stop_tarry
